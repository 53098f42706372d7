// Which rows count when a cell, that is a user, an item and a context, has several.
//
// With times, a cell's latest rating replaces the earlier ones. A rating without a time is the oldest. What
// remains are repeated measurements, unless they are copies, which would pass for ratings without any noise.
// One tie proves nothing on a short scale, so copies are told by the table as a whole:
//
//   - If nine in ten of the repeated cells hold a single value, exports have overlapped. Equal rows count
//   once.
//   - If the number of equal rows is a multiple of m everywhere, a table was joined to itself. One in m
//   counts.
#pragma once

#include <vector>

#include "fuserec/data.h"

namespace fuserec {

// In canonical order (data/ratings.h).
std::vector<Index> rows_that_count(const Ratings& ratings);

}  // namespace fuserec
