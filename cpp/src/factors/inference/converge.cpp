#include "factors/inference/converge.h"

#include <algorithm>

namespace fuserec {
namespace {

// No variance is learned in the first `settling` sweeps, or factors would be pruned before they emerge. The
// loss has settled when it then moves by at most `tol` per sweep over the last `window` sweeps.
struct StoppingRule {
  int settling;
  double tol;
  int window;
};
constexpr StoppingRule kThorough{2, 3e-4, 3}, kRough{1, 3e-2, 1};
// With few ratings per row, factors emerge only after the loss has stood still for a while. So no fit stops
// before it has visited this many ratings, within these bounds on its sweeps.
constexpr double kFewestVisits = 1.5e6, kFewestSweeps = 3, kSweepsOfSmallData = 8;

// A loss that circles may never settle. The fit is also done when so many sweeps have not lowered it by
// `tol`.
constexpr int kPatience = 12;

// Little data prunes spare factors slowly, and its sweeps are cheap. So it is held to a finer tolerance.
StoppingRule rule_for(const FactorOptions& options, double n_ratings) {
  if (options.effort == Effort::quick || options.draft) return kRough;
  return {kThorough.settling, kThorough.tol * std::clamp(n_ratings / 40'000, 0.15, 1.0), kThorough.window};
}

double change_per_sweep(const std::vector<double>& losses, int window) {
  const int n = std::min(window + 1, count(losses));
  const auto [low, high] = std::minmax_element(losses.end() - n, losses.end());
  return (*high - *low) / std::max(n - 1, 1);
}

}  // namespace

Converged converge(FactorFit&& fit, const FactorOptions& options, Execution& execution) {
  const StoppingRule rule = rule_for(options, fit.n_ratings());
  Convergence record{{}, kInfinity, 0, false};
  double squared_error = kInfinity, loss_at_last_gain = kInfinity;
  for (int sweep = 0, last_gain = 0; sweep < options.most_sweeps && !record.converged; ++sweep) {
    execution.enter("factors", sweep);
    const LeaveOneOutScore score = fit.sweep(sweep >= rule.settling);
    record.losses.push_back(score.loss());
    if (sweep == 0 || score.loss() < record.loss) {
      fit.keep();
      record.loss = score.loss();
      squared_error = score.squared_residual / score.n;
    }
    if (record.loss < loss_at_last_gain - rule.window * rule.tol) {
      loss_at_last_gain = record.loss;
      last_gain = sweep;
    }
    record.last_change = change_per_sweep(record.losses, rule.window);
    const bool may_stop =
        sweep >= rule.settling + rule.window &&
        sweep + 1 >= std::clamp(kFewestVisits / fit.n_ratings(), kFewestSweeps, kSweepsOfSmallData);
    const bool settled = may_stop && record.last_change <= rule.tol;
    record.converged = settled || sweep - last_gain >= kPatience;
  }
  const float weakest_factor = fit.weakest_factor();
  Converged result{std::move(fit).finish(), squared_error, weakest_factor};
  result.model.convergence = std::move(record);
  return result;
}

}  // namespace fuserec
