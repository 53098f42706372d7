// The published algorithm stores numbers for all pairs of users and of items, so it has its own limits.
#pragma once

#include <vector>

#include "fused/problem.h"

namespace fuserec {

// Checks the coefficients' variables, which needs only the data, and returns their count.
double check_admm_size(const Dataset& data);

// Checks those and the variables of learned precision matrices with these entries.
void check_admm_size(const Dataset& data, const std::vector<PrecisionMatrices::Entry>& entries);

}  // namespace fuserec
