// The two steps of the Kalman filter for a TimeModel.
#pragma once

#include <cmath>

#include "support/numeric.h"

namespace fuserec {

// A Gaussian over (mood, drift), each in units of its own standard deviation. The default is the prior.
struct MoodState {
  double mood = 0, drift = 0;
  double mood_variance = 1, covariance = 0, drift_variance = 1;

  // The state later, when these shares of the mood and of the drift remain.
  MoodState decayed(double mood_share, double drift_share) const {
    return {mood_share * mood, drift_share * drift, 1 + square(mood_share) * (mood_variance - 1),
            mood_share * drift_share * covariance, 1 + square(drift_share) * (drift_variance - 1)};
  }
};

// A residual is mood_sd * mood + drift_sd * drift + white noise, and has variance 1 under the prior.
struct MoodWeights {
  double mood_sd, drift_sd;

  double mean(const MoodState& state) const { return mood_sd * state.mood + drift_sd * state.drift; }

  double variance(const MoodState& state) const {
    return 1 + square(mood_sd) * (state.mood_variance - 1) + 2 * mood_sd * drift_sd * state.covariance +
           square(drift_sd) * (state.drift_variance - 1);
  }

  MoodState observe(const MoodState& state, double residual) const {
    const double mood = state.mood_variance * mood_sd + state.covariance * drift_sd;
    const double drift = state.covariance * mood_sd + state.drift_variance * drift_sd;
    const double precision = 1 / variance(state), step = precision * (residual - mean(state));
    return {state.mood + mood * step, state.drift + drift * step,
            state.mood_variance - square(mood) * precision, state.covariance - mood * drift * precision,
            state.drift_variance - square(drift) * precision};
  }
};

}  // namespace fuserec
