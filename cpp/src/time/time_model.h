// Ratings that a user gives close together in time err in the same direction. A user's standardised
// residuals are modelled as white noise plus two Ornstein-Uhlenbeck processes, a mood and a drift:
//
//   cov(e(t), e(t')) = mood_variance exp(-|t - t'| / mood_scale) + drift_variance exp(-|t - t'| /
//   drift_scale)
//
// and the three variances add up to 1.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "support/execution.h"

namespace fuserec {

// The default has no effect. Scales are in the unit of the times.
struct TimeModel {
  double mood_variance = 0;
  double mood_scale = 1;
  double drift_variance = 0;
  double drift_scale = 1;
};

// `residual` has about unit variance, and an entry per rating.
TimeModel fit_time(const Dataset& data, const std::vector<float>& residual, Execution& execution);

// What one user's residuals say about a further one at any time. Those without a time are left out.
class TimeSmoother {
 public:
  TimeSmoother(const TimeModel& model, const double* time, const float* residual, Index n);

  struct Effect {
    double mean;            // In the units of the residuals.
    double variance_ratio;  // Multiplies the predictive variance.
  };
  Effect at(double time) const;

 private:
  // A Gaussian over (mood, drift), each in units of its own standard deviation.
  struct State {
    double mood = 0, drift = 0;
    double mood_variance = 1, covariance = 0, drift_variance = 1;
  };
  State after(State state, double gap) const;
  State observe(State state, double residual) const;

  TimeModel model_;
  double mood_sd_;
  double drift_sd_;
  std::vector<double> time_;     // Rising.
  std::vector<State> forward_;   // Given the residuals up to and including each one.
  std::vector<State> backward_;  // Given those from each one on.
};

}  // namespace fuserec
