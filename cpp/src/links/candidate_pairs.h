// The pairs of ratings that may correlate: those within a block that are both candidates. They are
// numbered so that a rating's pairs with the later ones of its block lie together.
#pragma once

#include <vector>

#include "data/dataset.h"

namespace fuserec {

struct CandidatePairs {
  // `is_candidate` has a flag per rating. `focus` is empty, or has a flag per item. Then only the pairs with
  // a flagged item count, and those items come first in `items` and in each block.
  CandidatePairs(const Dataset& data, const std::vector<std::uint8_t>& is_candidate,
                 const std::vector<std::uint8_t>& focus = {});

  Offset size() const { return row_start.back(); }
  // The number of the pair of ratings a < b, if there is no focus.
  Offset find(Index a, Index b) const;

  std::vector<Index> items;      // The items of the candidates, rising but for the focus.
  std::vector<Index> ratings;    // The candidates. The members below are by position in this list.
  std::vector<Index> candidate;  // Position in `items`.
  std::vector<Index> block_start{0};
  std::vector<Offset> row_start{0};  // The first of a rating's pairs.
  Buckets by_item;                   // The positions of each of `items`.
};

}  // namespace fuserec
