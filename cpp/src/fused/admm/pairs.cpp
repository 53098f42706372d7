#include "fused/admm/pairs.h"

#include <cmath>
#include <numeric>

namespace fuserec {

Index FusedGroups::root(Index k) {
  while (parent_[k] != k) k = parent_[k] = parent_[parent_[k]];
  return k;
}

void FusedGroups::find(const PairPenalty& pairs, const double* multiplier) {
  parent_.resize(pairs.n);
  std::iota(parent_.begin(), parent_.end(), 0);
  for (Index i = 0; i < pairs.n; ++i) {
    const double weight = i == 0 ? pairs.first_weight : pairs.weight;
    const Index group = root(i);
    for (Index k = i + 1; k < pairs.n; ++k, ++multiplier) {
      const bool in_set = std::abs(pairs.anchor[i] - pairs.anchor[k]) <= pairs.tau;
      if (in_set && std::abs(*multiplier) < weight && parent_[k] != group) parent_[root(k)] = group;
    }
  }
  size_.assign(pairs.n, 0);
  for (Index k = 0; k < pairs.n; ++k) ++size_[parent_[k] = root(k)];
}

void FusedGroups::average(double* values) {
  total_.assign(parent_.size(), 0);
  for (Index k = 0; k < count(parent_); ++k) total_[parent_[k]] += values[k];
  for (Index k = 0; k < count(parent_); ++k) values[k] = total_[parent_[k]] / size_[parent_[k]];
}

}  // namespace fuserec
