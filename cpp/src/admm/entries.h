// Every entry of the precision matrices that the published algorithm gives variables: there is no working
// set.
#pragma once

#include <vector>

#include "fused/problem.h"

namespace fuserec {

// All pairs of items that may correlate and that somebody rated together, sorted, each with a shared value of
// 0.
std::vector<PrecisionMatrices::Entry> co_rated_entries(const Problem& problem);

// The same matrices, listing exactly these entries.
PrecisionMatrices with_entries(PrecisionMatrices matrices, std::vector<PrecisionMatrices::Entry> entries);

}  // namespace fuserec
