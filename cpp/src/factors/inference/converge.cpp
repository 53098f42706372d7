#include "factors/inference/converge.h"

#include <algorithm>

namespace fuserec {
namespace {

// The loss has settled when it moves by at most `tol` per sweep over the last `window` sweeps.
struct StoppingRule {
  double tol;
  int window;
};
constexpr StoppingRule kThorough{3e-4, 4}, kRough{1e-2, 2};

// No variance is learned in the first sweeps. The factors start at random, and would be pruned before they
// emerge.
constexpr int kSettlingSweeps = 2;
// A loss that circles may never settle. The fit is also done when so many sweeps have not lowered it by
// `tol`.
constexpr int kPatience = 12;

double change_per_sweep(const std::vector<double>& losses, int window) {
  const int n = std::min(window + 1, count(losses));
  const auto [low, high] = std::minmax_element(losses.end() - n, losses.end());
  return (*high - *low) / std::max(n - 1, 1);
}

}  // namespace

Converged converge(FactorFit&& fit, const FactorOptions& options, Execution& execution) {
  const StoppingRule rule = options.effort == Effort::quick || options.draft ? kRough : kThorough;
  Convergence record{{}, kInfinity, 0, false};
  double squared_error = kInfinity, loss_at_last_gain = kInfinity;
  for (int sweep = 0, last_gain = 0; sweep < options.most_sweeps && !record.converged; ++sweep) {
    execution.enter("factors", sweep);
    const LeaveOneOutScore score = fit.sweep(sweep >= kSettlingSweeps);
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
    const bool settled = sweep >= kSettlingSweeps + rule.window && record.last_change <= rule.tol;
    record.converged = settled || sweep - last_gain >= kPatience;
  }
  const float weakest_factor = fit.weakest_factor();
  Converged result{std::move(fit).finish(), squared_error, weakest_factor};
  result.model.convergence = std::move(record);
  return result;
}

}  // namespace fuserec
