#include <optional>

#include "fused/mean/mean_solver.h"
#include "fused/precision/precision_solver.h"
#include "fused/solve.h"

namespace fuserec {
namespace {

// A block is not worth solving far beyond what the other block's next move will undo.
constexpr double kMeanReduction = 0.1;
constexpr double kPrecisionReduction = 0.3;
constexpr double kReductionBetweenScreens = 0.1;
constexpr Index kManyLinks = 10'000;
constexpr int kPatience = 20;

// Whether the last steps have lowered neither the objective, beyond rounding, nor the violation.
class StallWatch {
 public:
  bool stalled(double objective, double violation) {
    const bool progress =
        objective < objective_ - 1e-13 * std::abs(objective) || violation < 0.99 * violation_;
    objective_ = std::min(objective_, objective);
    violation_ = std::min(violation_, violation);
    idle_ = progress ? 0 : idle_ + 1;
    return idle_ >= kPatience;
  }

 private:
  double objective_ = kInfinity, violation_ = kInfinity;
  int idle_ = 0;
};

// The precision's part of an outer step, whether it is learned or fixed.
class PrecisionBlock {
 public:
  PrecisionBlock(const Problem& problem, const Weights& weights, const PrecisionMatrices& start,
                 Execution& execution)
      : weights_(weights), execution_(execution) {
    if (!problem.learns_precision()) {
      fixed_.emplace(problem.data, start, problem.block_runs, execution);
      return;
    }
    solver_.emplace(problem, start, execution);
    if (weights.sparsity < kFullyFused) screening_.emplace(problem, execution);
  }

  const BlockMatrices& omega() const { return solver_ ? solver_->omega() : *fixed_; }

  // Returns the violation of optimality that it found. That is at most tol only if no entry outside the
  // working set adds to it.
  double descend(const std::vector<double>& residual, double mean_violation, double tol) {
    if (!solver_) return 0;
    const auto step = [&] {
      execution_.enter("precision");
      // With many links a step costs more than a whole solve of the mean, so the two take turns.
      const bool costly = count(omega().links) > std::max(count(residual) / 4, kManyLinks);
      return solver_->descend(residual, weights_, tol, costly ? 1 : kPrecisionReduction);
    };
    if (!screening_) return step();
    if (std::max(mean_violation, violation_) > std::max(tol, kReductionBetweenScreens * screened_at_)) {
      violation_ = step();
      if (std::max(mean_violation, violation_) > tol) return violation_;
    }
    execution_.enter("screening");
    solver_->update_working_set(*screening_, residual, weights_);
    violation_ = step();
    screened_at_ = std::max(mean_violation, violation_);
    return violation_;
  }

  // All of the objective but the coefficients' penalty.
  double objective(const std::vector<double>& residual) {
    return solver_ ? solver_->objective(residual, weights_) : fixed_->quadratic_form(residual) / 2;
  }

  void store(PrecisionMatrices& matrices) const {
    if (solver_) matrices = solver_->matrices();
  }

 private:
  const Weights& weights_;
  Execution& execution_;
  std::optional<BlockMatrices> fixed_;
  std::optional<PrecisionSolver> solver_;
  std::optional<KktScreening> screening_;
  double violation_ = 0;
  double screened_at_ = kInfinity;
};

}  // namespace

Summary solve_fast(const Problem& problem, const Weights& weights, const Stopping& stopping,
                   FusedState& state, Execution& execution) {
  execution.enter("setup");
  MeanSolver mean(problem, state.coefficients, execution);
  PrecisionBlock precision(problem, weights, state.precision, execution);
  StallWatch watch;
  Summary summary;
  summary.status = Status::max_iterations;
  while (summary.status == Status::max_iterations && summary.n_iter < stopping.max_iter) {
    execution.enter("mean", ++summary.n_iter);
    const double mean_violation = mean.descend(precision.omega(), weights, stopping.tol, kMeanReduction);
    const double precision_violation = precision.descend(mean.residual(), mean_violation, stopping.tol);

    summary.optimality = std::max(mean_violation, precision_violation);
    summary.objective = precision.objective(mean.residual()) + mean.penalty(weights);
    summary.history.push_back(summary.objective);
    if (watch.stalled(summary.objective, summary.optimality)) summary.status = Status::stalled;
    if (summary.optimality > stopping.tol) continue;
    const bool goes_on = summary.n_iter < stopping.max_iter && mean.jump(precision.omega(), weights);
    summary.status = goes_on ? Status::max_iterations : Status::converged;
  }
  state.coefficients = mean.coefficients();
  precision.store(state.precision);
  return summary;
}

}  // namespace fuserec
