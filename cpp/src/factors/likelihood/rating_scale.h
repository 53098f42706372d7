// Between the values of a Dataset and the latent scale.
#pragma once

#include <algorithm>
#include <cmath>

#include "data/dataset.h"
#include "factors/factor_model.h"

namespace fuserec {

struct Moments {
  double mean;
  double variance;
};

// A latent value and the noise on it.
struct Latent {
  double mean;
  double variance;
  double noise;
};

// The response function is never flatter than this, so that every rating keeps some noise.
inline constexpr float kLeastSlope = 0.01f;

RatingScale make_scale(const Dataset& data);

inline double without_outlier(const RatingScale& scale, double value) {
  const double raised = value > scale.lowest ? value : scale.lowest;  // In this form, loops vectorise.
  return raised < scale.highest ? raised : scale.highest;
}

inline float encode(const RatingScale& scale, double value) {
  return float((without_outlier(scale, value) - scale.centre) * (1 / scale.unit));
}

// For normal x, E tanh(x) is close to tanh(E x / sqrt(1 + pi / 2 var x)). This is that factor.
inline float sharpness(const RatingScale& scale, float variance) {
  return 1 / std::sqrt(1 + 1.5707963f * scale.rate * scale.rate * variance);
}

// The slope of the response function where its tanh has this height.
inline float slope_at_height(const RatingScale& scale, float height) {
  return scale.reach * scale.rate * (1 - square(height)) + kLeastSlope;
}

// The slope where it takes this value from encode().
inline float slope_at(const RatingScale& scale, float rating) {
  return scale.rate == 0
             ? 1
             : slope_at_height(scale, std::clamp((rating - scale.middle) / scale.reach, -1.0f, 1.0f));
}

// What calibration multiplies the variance of a rating by, given its mean in the Dataset's units.
double gain_at(const RatingScale& scale, double mean);

// Those of the rating, in the Dataset's units. The first is for a latent value that is known exactly.
double rating_mean(const RatingScale& scale, double latent);
Moments rating_moments(const RatingScale& scale, Latent latent);

}  // namespace fuserec
