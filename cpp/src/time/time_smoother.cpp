// The processes are reversible, so one Kalman filter serves both directions. At any time the two filters hold
// independent evidence and the same prior N(0, I): their precisions add, less I.
#include <algorithm>
#include <cmath>

#include "time/time_model.h"

namespace fuserec {

TimeSmoother::TimeSmoother(const TimeModel& model, const double* time, const float* residual, Index n)
    : model_(model), mood_sd_(std::sqrt(model.mood_variance)), drift_sd_(std::sqrt(model.drift_variance)) {
  if (model.mood_variance + model.drift_variance == 0) return;
  std::vector<std::pair<double, float>> timed;
  for (Index k = 0; k < n; ++k) {
    if (!std::isnan(time[k])) timed.emplace_back(time[k], residual[k]);
  }
  std::sort(timed.begin(), timed.end());
  const Index size = count(timed);
  time_.resize(size);
  forward_.resize(size);
  backward_.resize(size);
  for (Index k = 0; k < size; ++k) {
    time_[k] = timed[k].first;
    forward_[k] = observe(k > 0 ? after(forward_[k - 1], time_[k] - time_[k - 1]) : State(), timed[k].second);
  }
  for (Index k = size - 1; k >= 0; --k) {
    const State before = k + 1 < size ? after(backward_[k + 1], time_[k + 1] - time_[k]) : State();
    backward_[k] = observe(before, timed[k].second);
  }
}

TimeSmoother::State TimeSmoother::after(State state, double gap) const {
  if (gap == 0) return state;
  const double mood = std::exp(-gap / model_.mood_scale), drift = std::exp(-gap / model_.drift_scale);
  return {mood * state.mood, drift * state.drift, 1 + square(mood) * (state.mood_variance - 1),
          mood * drift * state.covariance, 1 + square(drift) * (state.drift_variance - 1)};
}

TimeSmoother::State TimeSmoother::observe(State state, double residual) const {
  const double mood = state.mood_variance * mood_sd_ + state.covariance * drift_sd_;
  const double drift = state.covariance * mood_sd_ + state.drift_variance * drift_sd_;
  const double white = 1 - model_.mood_variance - model_.drift_variance;
  const double precision = 1 / (white + mood * mood_sd_ + drift * drift_sd_);
  const double step = precision * (residual - state.mood * mood_sd_ - state.drift * drift_sd_);
  return {state.mood + mood * step, state.drift + drift * step,
          state.mood_variance - square(mood) * precision, state.covariance - mood * drift * precision,
          state.drift_variance - square(drift) * precision};
}

TimeSmoother::Effect TimeSmoother::at(double time) const {
  if (time_.empty() || std::isnan(time)) return {0, 1};
  // Swaps mean and covariance for precision-weighted mean and precision, or back.
  const auto invert = [](const State& s) {
    const double scale = 1 / (s.mood_variance * s.drift_variance - square(s.covariance));
    const double mood = s.drift_variance * scale, both = -s.covariance * scale,
                 drift = s.mood_variance * scale;
    return State{mood * s.mood + both * s.drift, both * s.mood + drift * s.drift, mood, both, drift};
  };
  const Index next = Index(std::upper_bound(time_.begin(), time_.end(), time) - time_.begin());
  const State past = invert(next > 0 ? after(forward_[next - 1], time - time_[next - 1]) : State());
  const State future = invert(next < count(time_) ? after(backward_[next], time_[next] - time) : State());
  const State both = invert(
      {past.mood + future.mood, past.drift + future.drift, past.mood_variance + future.mood_variance - 1,
       past.covariance + future.covariance, past.drift_variance + future.drift_variance - 1});
  return {both.mood * mood_sd_ + both.drift * drift_sd_,
          1 + model_.mood_variance * (both.mood_variance - 1) + 2 * mood_sd_ * drift_sd_ * both.covariance +
              model_.drift_variance * (both.drift_variance - 1)};
}

}  // namespace fuserec
