// Ratings that a user gives close together in time err in the same direction. A user's standardised
// residuals are modelled as white noise plus two Ornstein-Uhlenbeck processes, a mood and a drift:
//
//   cov(e(t), e(t')) = mood_variance exp(-|t - t'| / mood_scale)
//                    + drift_variance exp(-|t - t'| / drift_scale)
//
// and the three variances add up to 1.
#pragma once

#include <array>
#include <vector>

#include "data/dataset.h"
#include "support/execution.h"
#include "time/kalman.h"

namespace fuserec {

// The default has no effect. Scales are in the unit of the times.
struct TimeModel {
  double mood_variance = 0;
  double mood_scale = 1;
  double drift_variance = 0;
  double drift_scale = 1;
  // 1 if the variance allows for the mood and drift that a user's level has absorbed. Models of format 1 have
  // 0.
  double absorbed = 0;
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
  // State k carried to the given time. The prior if there is no such state.
  MoodState from(const std::vector<MoodState>& states, Index k, double time) const;

  // The mean covariance of the processes at this time with those at the user's ratings.
  double mean_covariance(double time, Index next) const;

  TimeModel model_;
  MoodWeights weights_;
  std::vector<double> time_;         // Rising.
  std::vector<MoodState> forward_;   // Given the residuals up to and including each one.
  std::vector<MoodState> backward_;  // Given those from each one on.
  // Per rating and process, the sum of its correlations with the ratings up to it, and with those from it on.
  std::vector<std::array<double, 2>> before_, after_;
  double absorbed_variance_ = 0;  // That of the processes' mean over the ratings.
};

}  // namespace fuserec
