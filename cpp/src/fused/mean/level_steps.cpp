// The part of MeanSolver that moves whole columns. That changes no penalty, so it is plain least squares, and
// conjugate gradients solve it in a step or two with the fully fused Gram matrix as preconditioner. Proximal
// steps would crawl there if features are nearly collinear, as uncentred ones are.
#include "fused/mean/mean_solver.h"

namespace fuserec {
namespace {

constexpr int kMostLevelSteps = 4;
constexpr double kLeastViolation = 1e-7;  // Below it, the direction is rounding.

}  // namespace

double MeanSolver::settle_levels(const BlockMatrices& omega, double tol) {
  const CommonLevel* common = problem_.shared.common_level.get();
  // The start has the right levels for the identity, and momentum then serves better than these steps.
  if (common == nullptr || problem_.precision == Precision::identity) return 0;
  const std::vector<Column>& columns = loss_.columns();
  const Index n = common->size();
  const auto column_sums = [&](const std::vector<double>& values) {
    std::vector<double> sums(n);
    execution_.for_each(n, 64, [&](Index c, int) {
      sums[c] =
          std::accumulate(&values[columns[c].first], values.data() + columns[c].first + columns[c].size, 0.0);
    });
    return sums;
  };
  const auto move = [&](const std::vector<double>& direction, double length, std::vector<double>& x) {
    execution_.for_each(n, 64, [&](Index c, int) {
      for (Index k = 0; k < columns[c].size; ++k) x[columns[c].first + k] += length * direction[c];
    });
  };
  const auto blend = [](std::vector<double>& values, const std::vector<double>& trial, double length) {
    for (std::size_t k = 0; k < values.size(); ++k) values[k] += length * (trial[k] - values[k]);
  };

  const double scale = problem_.loss_scale(value_), least = square(std::max(tol, kLeastViolation)) * scale;
  const Index n_ratings = problem_.data.size();
  const double precision =
      std::accumulate(omega.value.begin(), omega.value.begin() + n_ratings, 0.0) / n_ratings;
  std::vector<double> direction(n);
  double gained = 0, last_size = kInfinity;
  for (int step = 0; step < kMostLevelSteps; ++step) {
    const std::vector<double> slope = column_sums(gradient_), newton = common->solve(slope, execution_);
    const double size = dot(slope.data(), newton.data(), n) / precision;
    if (!(size > least)) break;
    for (Index c = 0; c < n; ++c) direction[c] = size / last_size * direction[c] - newton[c] / precision;
    trial_x_ = x_;
    move(direction, 1, trial_x_);
    loss_.evaluate(trial_x_, omega, trial_residual_, trial_gradient_);
    const double descent = -dot(slope.data(), direction.data(), n);
    const double bend = dot(column_sums(trial_gradient_).data(), direction.data(), n) + descent;
    if (!(bend > 0)) break;
    move(direction, descent / bend, x_);
    blend(gradient_, trial_gradient_, descent / bend);
    blend(residual_, trial_residual_, descent / bend);
    gained += square(descent) / bend;
    last_size = size;
  }
  value_ -= gained / 2;
  return std::sqrt(gained / scale);
}

}  // namespace fuserec
