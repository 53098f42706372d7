// The processes are reversible, so one Kalman filter serves both directions. At any time the two filters hold
// independent evidence and the same prior N(0, I): their precisions add, less I.
//
// The user's level has absorbed the mean of the processes over their ratings. That does no harm among those
// ratings, but far from them it is an error, and the processes there add their own. If Q is the variance of
// that mean and C its covariance with the processes at the time asked for, the variance gains 2 (Q - C).
#include <algorithm>
#include <cmath>

#include "time/time_model.h"

namespace fuserec {
namespace {

constexpr double kLevelShrinkage = 5;  // A typical prior of a user's level is worth this many ratings.

// Swaps mean and covariance for precision-weighted mean and precision, or back.
MoodState invert(const MoodState& s) {
  const double scale = 1 / (s.mood_variance * s.drift_variance - square(s.covariance));
  const double mood = s.drift_variance * scale, both = -s.covariance * scale, drift = s.mood_variance * scale;
  return {mood * s.mood + both * s.drift, both * s.mood + drift * s.drift, mood, both, drift};
}

}  // namespace

TimeSmoother::TimeSmoother(const TimeModel& model, const double* time, const float* residual, Index n)
    : model_(model), weights_{std::sqrt(model.mood_variance), std::sqrt(model.drift_variance)} {
  if (model.mood_variance + model.drift_variance == 0) return;
  std::vector<std::pair<double, float>> timed;
  for (Index k = 0; k < n; ++k) {
    if (!std::isnan(time[k])) timed.emplace_back(time[k], residual[k]);
  }
  std::sort(timed.begin(), timed.end());
  const Index size = count(timed);
  for (const auto& rating : timed) time_.push_back(rating.first);
  forward_.resize(size);
  backward_.resize(size);
  for (Index k = 0; k < size; ++k)
    forward_[k] = weights_.observe(from(forward_, k - 1, time_[k]), timed[k].second);
  for (Index k = size; k-- > 0;)
    backward_[k] = weights_.observe(from(backward_, k + 1, time_[k]), timed[k].second);

  const auto carried = [&](std::array<double, 2> sums, double gap) {
    return std::array{1 + sums[0] * std::exp(-gap / model.mood_scale),
                      1 + sums[1] * std::exp(-gap / model.drift_scale)};
  };
  before_.assign(size, {1, 1});
  after_ = before_;
  for (Index k = 1; k < size; ++k) before_[k] = carried(before_[k - 1], time_[k] - time_[k - 1]);
  for (Index k = size - 1; k-- > 0;) after_[k] = carried(after_[k + 1], time_[k + 1] - time_[k]);
  for (const auto& [mood, drift] : before_) {
    absorbed_variance_ += (model.mood_variance * (2 * mood - 1) + model.drift_variance * (2 * drift - 1)) /
                          square(double(size));
  }
}

double TimeSmoother::mean_covariance(double time, Index next) const {
  const auto part = [&](const std::vector<std::array<double, 2>>& sums, Index k) {
    if (k < 0 || k >= count(time_)) return 0.0;
    const double gap = std::abs(time - time_[k]);
    return model_.mood_variance * sums[k][0] * std::exp(-gap / model_.mood_scale) +
           model_.drift_variance * sums[k][1] * std::exp(-gap / model_.drift_scale);
  };
  return (part(before_, next - 1) + part(after_, next)) / count(time_);
}

MoodState TimeSmoother::from(const std::vector<MoodState>& states, Index k, double time) const {
  if (k < 0 || k >= count(states)) return {};
  const double gap = std::abs(time - time_[k]);
  if (gap == 0) return states[k];
  return states[k].decayed(std::exp(-gap / model_.mood_scale), std::exp(-gap / model_.drift_scale));
}

TimeSmoother::Effect TimeSmoother::at(double time) const {
  if (time_.empty() || std::isnan(time)) return {0, 1};
  const Index next = Index(std::upper_bound(time_.begin(), time_.end(), time) - time_.begin());
  const MoodState past = invert(from(forward_, next - 1, time)), future = invert(from(backward_, next, time));
  const MoodState both = invert(
      {past.mood + future.mood, past.drift + future.drift, past.mood_variance + future.mood_variance - 1,
       past.covariance + future.covariance, past.drift_variance + future.drift_variance - 1});
  // A level from a few ratings is mostly its prior, and has absorbed little.
  const double share = model_.absorbed * square(count(time_) / (count(time_) + kLevelShrinkage));
  return {
      weights_.mean(both),
      weights_.variance(both) + 2 * share * std::max(absorbed_variance_ - mean_covariance(time, next), 0.0)};
}

}  // namespace fuserec
