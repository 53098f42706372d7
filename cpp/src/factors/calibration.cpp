#include "factors/calibration.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr Index kEdgeSample = 5'000;
constexpr Index kResidualSample = 50'000;
constexpr float kOptimism = 1.1f;  // Leave-one-out variances miss the variance in the learned priors.
constexpr float kLargestShare = 1.08f;
constexpr double kSquareAt90 = 2.705543;  // The 90% point of a squared standard normal.
constexpr double kLeeway = 1.3;
constexpr double kLeastGain = 1e-3;
constexpr double kGainStrength = 100;  // The number of ratings that a gain of 1 is worth.
constexpr double kMostDoubt = 40;      // Over the ratings' number: a gain far from 1 is no accident.

}  // namespace

float variance_share(const Graph& graph, const SideFit& users, const SideFit& items,
                     const LargeVector<Cavity>& cavities) {
  double exact = 0, summed = 0, product = 0;
  const auto add = [&](const SideFit& side, Index row, const SideFit& other, Index other_row) {
    for (Index t = 0; t < side.size(); ++t)
      summed += side.variance()(row, t) * square(other.design()(other_row, t));
  };
  const std::vector<Index>& start = graph.users.edges.start;
  for (Index e = 0; e < graph.n_edges(); e += 1 + graph.n_edges() / kEdgeSample) {
    const Index user = Index(std::upper_bound(start.begin(), start.end(), e) - start.begin()) - 1;
    add(users, user, items, graph.users.other[e]);
    add(items, graph.users.other[e], users, user);
    exact += kOptimism * cavities[e].variance;
    product += cavities[e].product_variance;
  }
  if (exact >= kLargestShare * (summed + kLargestShare * product)) return kLargestShare;
  // The root of share * summed + share^2 * product = exact.
  return float(2 * exact / (summed + std::sqrt(square(summed) + 4 * product * exact)));
}

float variance_gain(const std::vector<float>& residual, const std::vector<float>& sd) {
  std::vector<double> squares;
  for (Index r = 0; r < count(residual); r += 1 + count(residual) / kResidualSample) {
    squares.push_back(square(double(residual[r]) / sd[r]));
  }
  const double n = count(squares), mean = std::accumulate(squares.begin(), squares.end(), 0.0) / n;
  const auto gain_to_cover = [&](double share) {
    const auto place = squares.begin() + Index(share * n);
    std::nth_element(squares.begin(), place, squares.end());
    return *place / kSquareAt90;
  };
  const double least = gain_to_cover(0.90), most = gain_to_cover(0.91);
  const double gain = std::clamp(std::clamp(1.0, least, most), mean / kLeeway, mean * kLeeway);
  const double log_gain = std::log(std::max(gain, kLeastGain));
  const double posterior_variance = log_gain * kGainStrength / (n + kGainStrength);
  return float(std::exp(log_gain - std::clamp(posterior_variance, -kMostDoubt / n, kMostDoubt / n)));
}

}  // namespace fuserec
