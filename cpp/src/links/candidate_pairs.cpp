#include "links/candidate_pairs.h"

#include <algorithm>

namespace fuserec {

CandidatePairs::CandidatePairs(const Dataset& data, const std::vector<std::uint8_t>& is_candidate) {
  std::vector<Index> candidate_of(data.items.size, -1);
  for (Index r = 0; r < data.size(); ++r) {
    if (is_candidate[r]) candidate_of[data.ratings.item[r]] = 0;
  }
  for (Index item = 0; item < data.items.size; ++item) {
    if (candidate_of[item] < 0) continue;
    candidate_of[item] = count(items);
    items.push_back(item);
  }
  for (Index block = 0; block < data.n_blocks(); ++block) {
    for (Index r = data.block_start[block]; r < data.block_start[block + 1]; ++r) {
      if (!is_candidate[r]) continue;
      ratings.push_back(r);
      candidate.push_back(candidate_of[data.ratings.item[r]]);
    }
    const Index end = count(ratings);
    for (Index k = block_start.back(); k < end; ++k) row_start.push_back(row_start.back() + end - k - 1);
    block_start.push_back(end);
  }
  by_item = Buckets(count(items), count(ratings), [&](Index k) { return candidate[k]; });
}

Offset CandidatePairs::find(Index a, Index b) const {
  const auto first = std::lower_bound(ratings.begin(), ratings.end(), a);
  const Offset* row = &row_start[first - ratings.begin()];
  const auto later = first + 1;
  return row[0] + (std::lower_bound(later, later + (row[1] - row[0]), b) - later);
}

}  // namespace fuserec
