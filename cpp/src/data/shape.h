// The steps of making a Dataset that an update takes again. Those that count also check the limits.
#pragma once

#include <vector>

#include "data/dataset.h"

namespace fuserec {

// The number of rows that covers the stated one, both lists of indices, and the features.
Index side_size(Index stated, const std::vector<Index>& rated, const std::vector<Index>& with_events,
                const Matrix& features, const char* side);

// The number of levels of each column, which is at least that in `levels`.
std::vector<Index> count_levels(const Grid<Index>& context, std::vector<Index> levels = {});

void check_coefficient_count(Offset n_users, Index n_user_features, Offset n_items, Index n_item_features,
                             const std::vector<Index>& context_levels);

// Takes ratings in canonical order, and leaves each block's together.
void cut_into_blocks(Dataset& data);

}  // namespace fuserec
