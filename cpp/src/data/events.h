// Checking and ordering what only the choice model reads: events, and the words of items.
#pragma once

#include "fuserec/data.h"

namespace fuserec {

void check_events(const Events& events, Index n_users, Index n_items);
// The matrix may be empty.
void check_words(const SparseMatrix& words, Index n_items, Index n_words);

// Sorted by user, item, time and count, and without contexts.
Events in_canonical_order(const Events& events);

// The geometric mean of the positive counts, or 1.
double typical_count_of(const Events& events);

}  // namespace fuserec
