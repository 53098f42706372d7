#include "factors/calibration.h"

#include <algorithm>
#include <cmath>

#include "support/sample.h"

namespace fuserec {
namespace {

constexpr Index kEdgeSample = 2'000;
constexpr Index kResidualSample = 50'000;
constexpr double kSquareAt90 = 2.705543;  // The 90% point of a squared standard normal.
// The priors were learned from all ratings, which flatters the leave-one-out residuals by about a point of
// coverage.
constexpr double kCovered = 0.91;
// The quantile of few distinct residuals says little, so the gain stays this near to their mean square.
constexpr double kLeeway = 1.3;
// The variance of the log of a 90% quantile of n squared normals is this over n.
constexpr double kQuantileVariance = 3.1;

float variance_gain(const std::vector<float>& residual, const std::vector<float>& sd) {
  std::vector<double> squares;
  for (const Index r : sample_positions(count(residual), kResidualSample))
    squares.push_back(square(double(residual[r]) / sd[r]));
  const double n = count(squares), mean = std::accumulate(squares.begin(), squares.end(), 0.0) / n;
  const auto quantile = squares.begin() + Index(kCovered * n);
  std::nth_element(squares.begin(), quantile, squares.end());
  const double log_gain =
      std::log(std::clamp(*quantile / kSquareAt90, mean / kLeeway, mean * kLeeway) + 1e-3);
  // James-Stein shrinkage leaves a gain that chance could explain at 1.
  return float(std::exp(log_gain * std::max(1 - kQuantileVariance / (n * square(log_gain) + 1e-12), 0.0)));
}

// Each cold shift makes up for the whole lift that comes from people choosing what they like, so a pair of
// new ids would get it twice. The overlap is what such a pair's prediction exceeds that of a pair with one
// known side by.
float cold_overlap(const FactorModel& model) {
  const FactorSide &users = model.users, &items = model.items;
  const auto lift = [&](const FactorSide& side, const FactorSide& other) {
    return side.cold_shift[0] + dot(side.cold_shift.data() + 1, other.unknown_mean.data() + 1, model.rank);
  };
  return (lift(users, items) + lift(items, users)) / 2 +
         dot(users.cold_shift.data() + 1, items.cold_shift.data() + 1, model.rank);
}

}  // namespace

float variance_share(const Graph& graph, const SideFit& users, const SideFit& items,
                     const LargeVector<Cavity>& cavities) {
  double exact = 0, summed = 0, product = 0;
  const auto add = [&](const SideFit& side, Index row, const SideFit& other, Index other_row) {
    for (Index t = 0; t < side.size(); ++t)
      summed += side.variance()(row, t) * square(other.design()(other_row, t));
  };
  const std::vector<Index>& start = graph.users.edges.start;
  for (const Index e : sample_positions(graph.n_edges(), kEdgeSample)) {
    const Index user = Index(std::upper_bound(start.begin(), start.end(), e) - start.begin()) - 1;
    add(users, user, items, graph.users.other[e]);
    add(items, graph.users.other[e], users, user);
    exact += cavities[e].variance;
    product += cavities[e].product_variance;
  }
  // This is the root of share * summed + share^2 * product = exact.
  return float(std::min(2 * exact / (summed + std::sqrt(square(summed) + 4 * product * exact)), 1.0));
}

void calibrate(FactorModel& model) {
  // Steady users weigh more in the fit, and on a bounded scale they are mostly those who give the top rating.
  model.scale.bias =
      std::accumulate(model.residual.begin(), model.residual.end(), 0.0) / count(model.residual);
  for (float& residual : model.residual) residual -= float(model.scale.bias);
  model.anchors_variance = true;
  model.scale.variance_gain = variance_gain(model.residual, model.sd);
  for (float& sd : model.sd) sd *= std::sqrt(model.scale.variance_gain);
  model.cold_overlap = cold_overlap(model);
}

}  // namespace fuserec
