#include "fused/start.h"

#include <algorithm>

#include "fused/mean/mean_solver.h"

namespace fuserec {
namespace {

PrecisionMatrices known_matrices(const Problem& problem, const Matrix& known, Execution& execution) {
  const Dataset& data = problem.data;
  const double unit = square(data.scale);
  PrecisionMatrices matrices;
  for (Index a = 0; a < known.rows; ++a) {
    matrices.diagonal.push_back(unit * known(a, a));
    for (Index b = a + 1; b < known.cols; ++b) {
      if (known(a, b) != 0) matrices.entries.push_back({a, b, 0, unit * known(a, b)});
    }
  }
  for (const BlockMatrices::Link& link : BlockMatrices(data, matrices, problem.block_runs, execution).links) {
    ++matrices.entries[link.entry].n_raters;
  }
  return matrices;
}

// The best fused diagonal for the pilot's residuals, under a prior, since those of a rare item may all be
// zero.
std::vector<double> pilot_diagonal(const Problem& problem, const Pilot& pilot, const Weights& weights) {
  const double prior = std::max(weights.prior, 10.0);
  std::vector<double> diagonal;
  for (Index item = 0; item < problem.data.items.size; ++item) {
    const double variance = (pilot.squares[item] + prior * weights.pooled_variance) /
                            (problem.data.items.ratings.size(item) + prior);
    diagonal.push_back(std::min(1 / variance, problem.largest_precision(weights)));
  }
  return diagonal;
}

PrecisionMatrices carried_over(const Problem& problem, const Weights& weights, const PrecisionMatrices& warm,
                               const Dataset& warm_data) {
  const double unit = problem.after_factors() ? 1 : square(problem.data.scale / warm_data.scale);
  PrecisionMatrices matrices;
  for (const double value : warm.diagonal) {
    matrices.diagonal.push_back(std::min(unit * value, problem.largest_precision(weights)));
  }
  for (PrecisionMatrices::Entry entry : warm.entries) {
    if (weights.sparsity == kFullyFused) break;
    entry.shared *= unit;
    if (problem.may_correlate[entry.item_a] && problem.may_correlate[entry.item_b])
      matrices.entries.push_back(entry);
  }
  const bool same_slots = &warm_data == &problem.data && matrices.entries.size() == warm.entries.size();
  if (same_slots && weights.precision_fusion < kFullyFused) matrices.own = warm.own;
  return matrices;
}

// TLP never rejoins values that are more than tau apart, however high their price. If one such split costs
// more than the whole fit can gain, the term starts fused.
void fuse_unaffordable_splits(const Problem& problem, const Weights& weights, Coefficients& coefficients) {
  const double whole_gain = problem.data.size() * std::max(problem.variance, 100.0);
  for (Index t = 0; t < count(coefficients); ++t) {
    const std::vector<Index>& rated = problem.design.terms()[t].rated;
    if (problem.pair_weight(weights, t) * weights.tau * (count(rated) - 1) <= whole_gain) continue;
    Matrix& matrix = coefficients[t];
    for (Index c = 0; c < matrix.cols && !rated.empty(); ++c) {
      double total = 0;
      for (const Index owner : rated) total += matrix(owner, c);
      for (const Index owner : rated) matrix(owner, c) = total / count(rated);
    }
  }
}

// From the L1 fit, a tiny tau would leave every value on its own. Groups are first formed at the default tau.
void form_groups(const Problem& problem, Weights weights, double tau, FusedState& state,
                 Execution& execution) {
  constexpr int kSteps = 20;
  constexpr double kTol = 3e-3;
  weights.tau = tau;
  const BlockMatrices omega(problem.data, state.precision, problem.block_runs, execution);
  MeanSolver solver(problem, state.coefficients, execution);
  for (int step = 0; step < kSteps; ++step) {
    if (solver.descend(omega, weights, kTol, 0.1) <= kTol && !solver.jump(omega, weights)) break;
  }
  state.coefficients = solver.coefficients();
}

}  // namespace

FusedState starting_point(const Problem& problem, const Options& options, const Pilot& pilot,
                          const Weights& weights, const FusedState* warm, const Dataset* warm_data,
                          Execution& execution) {
  FusedState state;
  // The published algorithm owes nothing to the fast one, unless TLP needs its L1 start.
  const bool unaided = options.solver == Solver::admm && options.penalty == Penalty::l1;
  state.coefficients = unaided ? pilot.fused : pilot.light;
  for (Index t = 0; warm != nullptr && t < std::min(count(state.coefficients), count(warm->coefficients));
       ++t) {
    const Matrix &from = warm->coefficients[t], &to = state.coefficients[t];
    if (from.rows == to.rows && from.cols == to.cols) state.coefficients[t] = from;
  }
  if (weights.tau < kInfinity) fuse_unaffordable_splits(problem, weights, state.coefficients);

  if (problem.precision == Precision::known) {
    state.precision = known_matrices(problem, options.known_precision, execution);
  } else if (problem.learns_precision() && warm != nullptr) {
    state.precision = carried_over(problem, weights, warm->precision, *warm_data);
  } else if (problem.learns_precision()) {
    state.precision.diagonal = pilot_diagonal(problem, pilot, weights);
  } else {
    state.precision.diagonal.assign(problem.data.items.size, 1);
  }
  if (warm == nullptr && weights.tau < pilot.defaults.tau / 8)
    form_groups(problem, weights, pilot.defaults.tau, state, execution);
  return state;
}

}  // namespace fuserec
