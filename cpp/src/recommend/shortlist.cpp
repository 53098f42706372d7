// The n-th largest maximum of any groups of scores is at most the n-th largest score. So one vectorised pass
// gives a threshold that few scores pass, and names the few groups that hold them.
#include "recommend/shortlist.h"

#include <algorithm>
#include <cmath>

#include "linalg/panel.h"
#include "recommend/kernels.h"

namespace fuserec {
namespace {

constexpr Index kFewValues = 128;
constexpr float kLowest = std::numeric_limits<float>::lowest();

}  // namespace

// The least rough score that may beat the n-th largest of these.
float Shortlist::threshold_among(const std::vector<float>& values, Index n, float error) {
  if (n == 0) return -kLeftOut;
  if (count(values) < n) return kLowest;
  sorted_ = values;
  float nth;
  if (count(values) <= kFewValues) {
    sorted_.resize(whole_lines(count(values)), kLeftOut);
    nth = nth_largest(sorted_.data(), count(sorted_), n);
  } else {
    std::nth_element(sorted_.begin(), sorted_.begin() + (n - 1), sorted_.end(), std::greater<>());
    nth = sorted_[n - 1];
  }
  return std::max(nth - 2 * error, kLowest);
}

float Shortlist::threshold(const float* scores, Index size, Index n, float error) {
  const Offset wanted = std::max(Offset(4) * n, Offset(std::sqrt(size)));
  maxima_.resize(std::min(size, whole_lines(Index(std::min<Offset>(wanted, size)))));
  if (size > 0) group_maxima(scores, size, count(maxima_), maxima_.data());
  return threshold_among(maxima_, n, error);
}

// The loops write every position and keep some, as a branch would be guessed wrong.
const std::vector<Index>& Shortlist::select(const float* scores, Index size, Index n, float error) {
  float least = threshold(scores, size, n, error);
  const Index n_groups = count(maxima_);
  groups_.resize(n_groups + 1);
  Index n_passed = 0, kept = 0;
  for (Index group = 0; group < n_groups; ++group) {
    groups_[n_passed] = group;
    n_passed += maxima_[group] >= least;
  }
  positions_.resize(n_passed > 0 ? Offset(n_passed) * (size / n_groups + 1) : 0);
  for (Index first = 0; first < size; first += n_groups) {
    for (Index g = 0; g < n_passed && first + groups_[g] < size; ++g) {
      positions_[kept] = first + groups_[g];
      kept += scores[first + groups_[g]] >= least;
    }
  }
  values_.resize(kept);
  for (Index k = 0; k < kept; ++k) values_[k] = scores[positions_[k]];
  least = threshold_among(values_, n, error);
  kept = 0;
  for (Index k = 0; k < count(values_); ++k) {
    positions_[kept] = positions_[k];
    kept += values_[k] >= least;
  }
  positions_.resize(kept);
  return positions_;
}

}  // namespace fuserec
