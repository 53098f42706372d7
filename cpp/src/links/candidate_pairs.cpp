#include "links/candidate_pairs.h"

#include <algorithm>

namespace fuserec {

CandidatePairs::CandidatePairs(const Dataset& data, const std::vector<std::uint8_t>& is_candidate,
                               const std::vector<std::uint8_t>& focus) {
  const auto in_focus = [&](Index item) { return focus.empty() || focus[item]; };
  std::vector<Index> candidate_of(data.items.size, -1);
  for (Index r = 0; r < data.size(); ++r) {
    if (is_candidate[r]) candidate_of[data.ratings.item[r]] = 0;
  }
  for (Index item = 0; item < data.items.size; ++item) {
    if (candidate_of[item] == 0) items.push_back(item);
  }
  std::stable_partition(items.begin(), items.end(), in_focus);
  for (Index k = 0; k < count(items); ++k) candidate_of[items[k]] = k;
  for (Index block = 0; block < data.n_blocks(); ++block) {
    for (Index r = data.block_start[block]; r < data.block_start[block + 1]; ++r) {
      if (is_candidate[r]) ratings.push_back(r);
    }
    const auto leads = [&](Index r) { return in_focus(data.ratings.item[r]); };
    if (!focus.empty()) std::stable_partition(ratings.begin() + block_start.back(), ratings.end(), leads);
    const Index end = count(ratings);
    for (Index k = block_start.back(); k < end; ++k) {
      candidate.push_back(candidate_of[data.ratings.item[ratings[k]]]);
      row_start.push_back(row_start.back() + (leads(ratings[k]) ? end - k - 1 : 0));
    }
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
