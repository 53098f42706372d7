// Checking and ordering the caller's rows.
#pragma once

#include <vector>

#include "fuserec/data.h"

namespace fuserec {

template <class T>
void check_shape(const Grid<T>& grid, const char* name);

// Checks lengths, and that indices lie in [lowest, n_users) and [lowest, n_items).
void check_pairs(const Pairs& pairs, Index lowest, Index n_users, Index n_items);
void check_ratings(const Ratings& ratings, Index n_users, Index n_items);

// The rows by user, item, context, time and value, which makes results independent of the order given.
// `has_repeats`, if given, is set to whether a pair of user and item occurs twice.
std::vector<Index> canonical_order(const Ratings& ratings, bool* has_repeats = nullptr);

Ratings take_rows(const Ratings& ratings, const std::vector<Index>& rows);

// -1, 0 or 1, comparing the contexts of two rows.
int compare_context(const Pairs& pairs, Index a, Index b);

}  // namespace fuserec
