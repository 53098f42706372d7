// The n-th largest maximum of any groups of scores is at most the n-th largest score. So one vectorised pass
// gives a bar that few scores pass, and names the few groups that hold them.
#include "recommend/shortlist.h"

#include <algorithm>
#include <cmath>

#include "factors/panel.h"
#include "recommend/kernels.h"

namespace fuserec {
namespace {

// The least rough score that may beat the n-th largest of these. It reorders them.
float bar_for(std::vector<float>& values, Index n, float error) {
  const float lowest = std::numeric_limits<float>::lowest();
  if (count(values) < n) return lowest;
  std::nth_element(values.begin(), values.begin() + (n - 1), values.end(), std::greater<>());
  return std::max(values[n - 1] - 2 * error, lowest);
}

}  // namespace

const std::vector<Index>& Shortlist::select(const float* scores, Index size, Index n, float error) {
  positions_.clear();
  if (size == 0 || n == 0) return positions_;
  const Offset wanted = std::max(Offset(4) * n, Offset(std::sqrt(size)));
  const Index n_groups = std::min(size, whole_lines(Index(std::min<Offset>(wanted, size))));
  maxima_.resize(n_groups);
  group_maxima(scores, size, n_groups, maxima_.data());
  float bar = bar_for(values_ = maxima_, n, error);

  values_.clear();
  for (Index group = 0; group < n_groups; ++group) {
    if (maxima_[group] < bar) continue;
    for (Index position = group; position < size; position += n_groups) {
      if (scores[position] < bar) continue;
      positions_.push_back(position);
      values_.push_back(scores[position]);
    }
  }
  bar = bar_for(values_, n, error);
  const auto too_low = [&](Index position) { return scores[position] < bar; };
  positions_.erase(std::remove_if(positions_.begin(), positions_.end(), too_low), positions_.end());
  return positions_;
}

}  // namespace fuserec
