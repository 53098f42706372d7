// The pairs of ratings that may correlate: those within a block that are both candidates. They are
// numbered so that a rating's pairs with the later ones of its block lie together.
#pragma once

#include <vector>

#include "data/dataset.h"

namespace fuserec {

struct CandidatePairs {
  // `is_candidate` has a flag per rating.
  CandidatePairs(const Dataset& data, const std::vector<std::uint8_t>& is_candidate);

  Offset size() const { return row_start.back(); }
  // The number of the pair of ratings a < b.
  Offset find(Index a, Index b) const;

  std::vector<Index> items;      // The items of the candidates, rising.
  std::vector<Index> ratings;    // The candidates. The members below are by position in this list.
  std::vector<Index> candidate;  // Position in `items`.
  std::vector<Index> block_start{0};
  std::vector<Offset> row_start{0};  // The first of a rating's pairs.
  Buckets by_item;                   // The positions of each of `items`.
};

}  // namespace fuserec
