#include "factors/likelihood/likelihood.h"

#include <algorithm>

#include "factors/likelihood/rating_scale.h"
#include "linalg/packets.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

void linearize_response(const RatingScale scale, RatingBatch& batch) {
  alignas(64) float factor[RatingBatch::kCapacity], height[RatingBatch::kCapacity] = {};
#pragma omp simd
  for (Index k = 0; k < batch.size; ++k) {
    factor[k] = sharpness(scale, batch.variance[k]);
    height[k] = factor[k] * scale.rate * (batch.mean[k] - scale.inflection);
  }
  for (Index k = 0; k < batch.size; k += kLanes) pstore(height + k, Eigen::internal::ptanh(load(height + k)));
#pragma omp simd
  for (Index k = 0; k < batch.size; ++k) {
    const float slope = scale.reach * scale.rate * (1 - square(height[k])) + kLeastSlope;
    const float stretch = 1 / (factor[k] * slope);
    batch.target[k] = batch.mean[k] + stretch * (batch.value[k] - scale.middle - scale.reach * height[k]);
    batch.target_noise[k] = batch.noise[k] * slope * square(stretch);
  }
}

}  // namespace

void linearize(const RatingScale& scale, RatingBatch& batch) {
  if (scale.rate > 0) {
    linearize_response(scale, batch);
  } else {
    std::copy_n(batch.value, batch.size, batch.target);
    std::copy_n(batch.noise, batch.size, batch.target_noise);
  }
#pragma omp simd
  for (Index k = 0; k < batch.size; ++k) {
    const float precision = 1 / (batch.target_noise[k] + batch.variance[k]);
    batch.information[k] = batch.target_noise[k] * precision;
    batch.squared_error[k] = batch.information[k] * precision * square(batch.target[k] - batch.mean[k]);
  }
}

}  // namespace fuserec::FUSEREC_LEVEL
