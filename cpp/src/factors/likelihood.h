// How a rating depends on its latent value, and the Gaussian that stands in for that dependence.
//
// Let the other ratings give the latent value the mean m and the variance v, and let Z(m) be the probability
// of the rating under them. With g = (log Z)' and h = -(log Z)'', the observation m + g / h with noise
// 1 / h - v moves the mean and the variance just as the rating does.
//
// On a continuous scale Z is normal, and that observation is the rating itself. On a scale of levels
//
//   Z = F((upper cut - m) / s) - F((lower cut - m) / s),
//
// with F the logistic function and s such that its variance is v + noise. So a top rating says "at least this
// good", and a wild one has a bounded pull.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "support/kernel.h"

namespace fuserec {

inline constexpr Index kMostLevels = 24;
inline constexpr float kLogisticWidth = 0.5513289f;  // s for a unit variance: sqrt(3) / pi.

// Some ratings, as the likelihood sees them.
struct RatingBatch {
  static constexpr Index kCapacity = 128;
  Index size = 0;

  alignas(64) float code[kCapacity];  // From encode().
  alignas(64) float mean[kCapacity];
  alignas(64) float variance[kCapacity];
  alignas(64) float noise[kCapacity];

  alignas(64) float target[kCapacity];
  alignas(64) float target_noise[kCapacity];
  // The derivative of log Z by the log of the noise is (surprise - expected) / 2. Neither is negative.
  alignas(64) float surprise[kCapacity];
  alignas(64) float expected[kCapacity];
};

// The derivatives of the sum of log Z by each cut. Entry k + 1 is that of cut k.
struct CutSlopes {
  float slope[kMostLevels + 1] = {};
  float curvature[kMostLevels + 1] = {};
};

// Fills in the second half of the batch, and adds to the slopes.
FUSEREC_KERNEL(void, match_moments, (const RatingScale& scale, RatingBatch& batch, CutSlopes& slopes));

}  // namespace fuserec
