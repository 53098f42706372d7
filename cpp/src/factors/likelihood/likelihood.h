// The Gaussian observation of its latent value that stands in for a rating.
//
// Without a response function that is the rating itself. With one, the rating has the mean G(f) and the
// variance noise G'(f), like a binomial count. Let the other ratings give f the mean m and the variance v.
// Over that range G is replaced by the line with its mean value and its mean slope b, so the observation is
//
//   m + (rating - E G) / b,     with the variance noise G' / b^2.
//
// This is linear in the rating, so it aims at the mean, as a squared error asks.
#pragma once

#include "factors/likelihood/rating_scale.h"
#include "support/kernel.h"

namespace fuserec {

struct RatingBatch {
  static constexpr Index kCapacity = 128;
  Index size = 0;

  alignas(64) float value[kCapacity];  // From encode().
  alignas(64) float mean[kCapacity];
  alignas(64) float variance[kCapacity];
  alignas(64) float noise[kCapacity];

  alignas(64) float target[kCapacity];
  alignas(64) float target_noise[kCapacity];
  // The derivative of the log-likelihood by the log of the noise is (squared_error - information) / 2.
  alignas(64) float squared_error[kCapacity];
  alignas(64) float information[kCapacity];

  void set(Index k, float rating, Latent latent) {
    value[k] = rating;
    mean[k] = float(latent.mean);
    variance[k] = float(latent.variance);
    noise[k] = float(latent.noise);
  }
};

// Fills in the second half of the batch.
FUSEREC_KERNEL(void, linearize, (const RatingScale& scale, RatingBatch& batch));

// A noise variance is the common one times a scale. The scale's prior, 1, is worth this many ratings.
inline constexpr float kNoiseScaleStrength = 40;

struct NoiseEvidence {
  float squared_error = 0;
  float information = 0;

  void operator+=(const NoiseEvidence& other) {
    squared_error += other.squared_error;
    information += other.information;
  }
  float next_scale(float scale) const {
    return (kNoiseScaleStrength + scale * squared_error) / (kNoiseScaleStrength + information);
  }
};

}  // namespace fuserec
