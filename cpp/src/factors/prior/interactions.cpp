#include "factors/prior/interactions.h"

#include <cmath>

#include "linalg/panel.h"

namespace fuserec {
namespace {

constexpr double kLeastRelevance = 1;  // In standard errors.

// Per feature of one line of them, sums over the owners.
struct PairSums {
  double products[kLine] = {}, squared_products[kLine] = {};
  void operator+=(const PairSums& other) {
    for (Index c = 0; c < kLine; ++c) {
      products[c] += other.products[c];
      squared_products[c] += other.squared_products[c];
    }
  }
};

// With t = x e, the sum over pairs of t t' is (sum t)^2 - sum t^2, and likewise for the squares.
PairSums sums_of_owner(const Panel& features, const Index* begin, const Index* end,
                       const std::vector<Index>& partner, const std::vector<float>& residual) {
  float first[kLine] = {}, second[kLine] = {}, fourth[kLine] = {};
  for (const Index* r = begin; r != end; ++r) {
    const float* x = features.row(partner[*r]);
#pragma omp simd
    for (Index c = 0; c < kLine; ++c) {
      const float t = x[c] * residual[*r];
      first[c] += t;
      second[c] += t * t;
      fourth[c] += square(t * t);
    }
  }
  PairSums sums;
  for (Index c = 0; end - begin > 1 && c < kLine; ++c) {
    sums.products[c] = square(first[c]) - second[c];
    sums.squared_products[c] = square(second[c]) - fourth[c];
  }
  return sums;
}

}  // namespace

std::vector<Index> choose_interaction_features(const Side& described, const FactorSide& side,
                                               const Side& owners, const std::vector<Index>& partner,
                                               const std::vector<float>& residual, Index most,
                                               Execution& execution) {
  const Index n_features = count(side.feature_gain);
  std::vector<std::pair<double, Index>> relevant;
  for (Index first = 0; first < n_features; first += kLine) {
    const Index n = std::min(kLine, n_features - first);
    Panel features(described.size, kLine);
    execution.for_each(described.size, 4096, [&](Index row, int) {
      for (Index c = 0; c < n; ++c)
        features(row, c) = feature_covariate(side, features_of(described.features, side, row), first + c);
    });
    const PairSums sums = execution.sum(owners.size, 256, [&](Index row, int) {
      return sums_of_owner(features, owners.ratings.begin(row), owners.ratings.end(row), partner, residual);
    });
    for (Index c = 0; c < n; ++c) {
      const double relevance = sums.products[c] / std::sqrt(2 * sums.squared_products[c]);
      if (sums.squared_products[c] > 0 && relevance > kLeastRelevance)
        relevant.emplace_back(-relevance, first + c);
    }
  }
  std::sort(relevant.begin(), relevant.end());
  std::vector<Index> chosen;
  for (Index k = 0; k < std::min(most, count(relevant)); ++k) chosen.push_back(relevant[k].second);
  return chosen;
}

}  // namespace fuserec
