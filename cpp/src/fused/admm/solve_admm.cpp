// The thesis's Algorithm 1. A DC step fixes the index sets and the proximal term at the present point. It
// then runs ADMM on the coefficients, and Algorithm 2 on the precision matrices. Each of those problems is
// convex. The text also describes one ADMM for both at once, which oscillates: c = 0.02 does not make that
// problem convex.
//
// Three departures only help it. The multipliers are kept from one DC step to the next, rho is scaled to the
// data and balanced, and an ADMM run ends once its residuals have fallen by a set factor. If the point that
// it has reached by then is no better, it is not taken and the run resumes in the next step, so the objective
// never rises.
#include <cmath>
#include <optional>

#include "fused/admm/entries.h"
#include "fused/admm/mean_admm.h"
#include "fused/admm/precision_admm.h"
#include "fused/admm/size.h"
#include "fused/mean/mean_solver.h"
#include "fused/precision/precision_solver.h"
#include "fused/solve.h"

namespace fuserec {
namespace {

constexpr int kMostIterations = 50;  // Of one ADMM run.
constexpr double kReduction = 0.02;  // Of its squared residuals.
constexpr double kFirstReduction = 1e-8;
constexpr int kIterationsPerBalance = 10;
constexpr double kRounding = 1e-13;

struct Point {
  FusedState state;
  std::vector<double> residual;
  double objective = kNaN;
};

// Matrices that are not positive definite have their entries shrunk until they are. If that fails, the
// objective is NaN.
Point evaluated(const Problem& problem, const Weights& weights, FusedState state, Execution& execution) {
  Point point{std::move(state), {}};
  auto& [coefficients, matrices] = point.state;
  MeanLoss loss(problem, execution);
  loss.residuals(loss.flatten(coefficients), point.residual);
  const double penalty = MeanSolver(problem, coefficients, execution).penalty(weights);
  if (!problem.learns_precision()) {
    std::vector<double> product(point.residual.size());
    BlockMatrices(problem.data, matrices, problem.block_runs, execution)
        .multiply(0, problem.data.n_blocks(), point.residual.data(), product.data());
    point.objective = penalty + 0.5 * dot(point.residual.data(), product.data(), count(product));
  } else if (*std::min_element(matrices.diagonal.begin(), matrices.diagonal.end()) > 0) {
    PrecisionSolver precision(problem, matrices, execution);
    matrices = precision.matrices();
    point.objective = penalty + precision.objective(point.residual, weights);
  }
  return point;
}

// Both solvers report one measure: the length of the step that the fast one would take next, here on a copy.
double optimality_of(const Problem& problem, const Weights& weights, FusedState copy, Execution& execution) {
  return solve_fast(problem, weights, {kInfinity, 1}, copy, execution).optimality;
}

template <class Admm>
void run(Admm& admm, double reduction) {
  admm.balance();
  const double first = admm.iterate();
  for (int k = 1; k < kMostIterations; ++k) {
    if (k % kIterationsPerBalance == 0) admm.balance();
    if (admm.iterate() <= reduction * first) break;
  }
}

PrecisionMatrices with_every_entry(const Problem& problem, const Weights& weights,
                                   const PrecisionMatrices& start) {
  std::vector<PrecisionMatrices::Entry> entries;
  if (weights.sparsity < kFullyFused) entries = co_rated_entries(problem);
  check_admm_size(problem.data, entries);
  return with_entries(start, std::move(entries));
}

}  // namespace

Summary solve_admm(const Problem& problem, const Weights& weights, const Stopping& stopping,
                   FusedState& state, Execution& execution) {
  execution.enter("setup");
  Point best = evaluated(problem, weights, state, execution);
  std::optional<PrecisionAdmm> precision;
  if (problem.learns_precision()) {
    precision.emplace(problem, weights, with_every_entry(problem, weights, best.state.precision), execution);
  }
  MeanAdmm mean(problem, weights, state.coefficients, execution);
  const auto take_if_lower = [&](FusedState reached) {
    Point point = evaluated(problem, weights, std::move(reached), execution);
    if (point.objective <= best.objective + kRounding * std::abs(best.objective)) best = std::move(point);
  };

  Summary summary;
  summary.status = Status::max_iterations;
  while (summary.status == Status::max_iterations && summary.n_iter < stopping.max_iter) {
    execution.enter("mean", ++summary.n_iter);
    mean.anchor_at(best.state);
    // The first run goes further, or the precision would take a poor mean's errors for variance.
    run(mean, summary.n_iter == 1 ? kFirstReduction : kReduction);
    take_if_lower({mean.fused_coefficients(), best.state.precision});
    if (precision) {
      execution.enter("precision", summary.n_iter);
      precision->anchor_at(best.state.precision, best.residual);
      run(*precision, kReduction);
      take_if_lower({best.state.coefficients, precision->fused_matrices()});
    }
    summary.optimality = optimality_of(problem, weights, best.state, execution);
    summary.history.push_back(summary.objective = best.objective);
    if (summary.optimality <= stopping.tol) summary.status = Status::converged;
  }
  state = std::move(best.state);
  return summary;
}

}  // namespace fuserec
