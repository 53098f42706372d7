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

  // What goes in: the rating from encode(), and its Latent as the other ratings predict it.
  alignas(64) float value[kCapacity];
  alignas(64) float mean[kCapacity];
  alignas(64) float variance[kCapacity];
  alignas(64) float noise[kCapacity];

  // What comes out: the observation and its variance.
  alignas(64) float target[kCapacity];
  alignas(64) float target_noise[kCapacity];
  // The score of the log noise variance is (squared_error - noise_share) / 2. The share is the part of the
  // predictive variance that is noise, and it is what the squared error comes to on average.
  alignas(64) float squared_error[kCapacity];
  alignas(64) float noise_share[kCapacity];
  // The standard deviation of the rating's prediction, and its residual in units of that.
  alignas(64) float sd[kCapacity];
  alignas(64) float z[kCapacity];

  void set(Index k, float rating, Latent latent) {
    value[k] = rating;
    mean[k] = float(latent.mean);
    variance[k] = float(latent.variance);
    noise[k] = float(latent.noise);
  }
};

// Sums over ratings of how well the others predict each one.
struct LeaveOneOutScore {
  double n = 0;
  double squared_residual = 0;
  double squared_z = 0;  // z = residual / sd
  double log_sd = 0;

  void operator+=(const LeaveOneOutScore& other) {
    n += other.n;
    squared_residual += other.squared_residual;
    squared_z += other.squared_z;
    log_sd += other.log_sd;
  }
  // Minus the normal log-likelihood per rating, with all variances scaled by the best common factor, which
  // the calibration supplies in the end.
  double loss() const { return log_sd / n + 0.5 * std::log(squared_z / n + 1e-6) + 1.4189385332046727; }
};

// Fills batch.value from values of a Dataset.
FUSEREC_KERNEL(void, encode_all, (const RatingScale& scale, const double* values, RatingBatch& batch));
FUSEREC_KERNEL(LeaveOneOutScore, linearize, (const RatingScale& scale, RatingBatch& batch));

// A noise variance is the common one times a scale. The scale's prior, 1, is worth this many ratings.
inline constexpr float kNoiseScaleStrength = 40;
// An item that always gets the same rating has no noise. Without a floor, it would come to outweigh all
// others.
inline constexpr float kLeastNoiseScale = 0.25f;
// Without a ceiling, a rare rating would be put down to both its user and its item, and the product of two
// such scales would be absurd.
inline constexpr float kLargestNoiseScale = 8;

struct NoiseEvidence {
  float squared_error = 0;
  float noise_share = 0;

  void operator+=(const NoiseEvidence& other) {
    squared_error += other.squared_error;
    noise_share += other.noise_share;
  }
  float next_scale(float scale) const {
    return std::clamp((kNoiseScaleStrength + scale * squared_error) / (kNoiseScaleStrength + noise_share),
                      kLeastNoiseScale, std::max(kLargestNoiseScale, scale));
  }
};

}  // namespace fuserec
