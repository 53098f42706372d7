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

inline constexpr float kLeastSlope =
    0.01f;  // Of the response function, so that every rating keeps some noise.

RatingScale make_scale(const Dataset& data);

inline double without_outlier(const RatingScale& scale, double value) {
  return std::clamp(value, scale.lowest, scale.highest);
}

inline float encode(const RatingScale& scale, double value) {
  return float((without_outlier(scale, value) - scale.centre) / scale.unit);
}

// For normal x, E tanh(x) is close to tanh(E x / sqrt(1 + pi / 2 var x)). This is that factor.
inline float sharpness(const RatingScale& scale, float variance) {
  return 1 / std::sqrt(1 + 1.5707963f * scale.rate * scale.rate * variance);
}

// Of the response function, where it takes this value from encode().
inline float slope_at(const RatingScale& scale, float rating) {
  if (scale.rate == 0) return 1;
  return scale.reach * scale.rate * std::max(1 - square((rating - scale.middle) / scale.reach), 0.0f) +
         kLeastSlope;
}

// Those of the rating, in the Dataset's units.
Moments rating_moments(const RatingScale& scale, Latent latent);

}  // namespace fuserec
