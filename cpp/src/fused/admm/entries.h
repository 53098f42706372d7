// The published algorithm has no working set: every entry of the precision matrices gets variables.
#pragma once

#include <vector>

#include "fused/problem.h"

namespace fuserec {

// All pairs of items that may correlate and that somebody rated together, sorted, with shared values of 0.
std::vector<PrecisionMatrices::Entry> co_rated_entries(const Problem& problem);

// The same matrices, listing exactly these entries.
PrecisionMatrices with_entries(PrecisionMatrices matrices, std::vector<PrecisionMatrices::Entry> entries);

}  // namespace fuserec
