#include "factors/likelihood/likelihood.h"

#include <algorithm>
#include <tuple>

#include "factors/likelihood/rating_scale.h"
#include "linalg/packets.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

// Leaves the mean slope b in batch.sd.
void linearize_response(const RatingScale& given, RatingBatch& batch) {
  // A copy of the response function cannot alias the batch, so the loops vectorise.
  RatingScale scale;
  std::tie(scale.middle, scale.reach, scale.rate, scale.inflection) =
      std::tie(given.middle, given.reach, given.rate, given.inflection);
  alignas(64) float factor[RatingBatch::kCapacity], height[RatingBatch::kCapacity] = {};
#pragma omp simd
  for (Index k = 0; k < batch.size; ++k) {
    factor[k] = sharpness(scale, batch.variance[k]);
    height[k] = factor[k] * scale.rate * (batch.mean[k] - scale.inflection);
  }
  for (Index k = 0; k < batch.size; k += kLanes) pstore(height + k, Eigen::internal::ptanh(load(height + k)));
#pragma omp simd
  for (Index k = 0; k < batch.size; ++k) {
    const float slope = slope_at_height(scale, height[k]);
    const float stretch = 1 / (factor[k] * slope);
    batch.target[k] = batch.mean[k] + stretch * (batch.value[k] - scale.middle - scale.reach * height[k]);
    batch.target_noise[k] = batch.noise[k] * slope * square(stretch);
    batch.sd[k] = factor[k] * slope;
  }
}

}  // namespace

void encode_all(const RatingScale& given, const double* values, RatingBatch& batch) {
  RatingScale scale;
  std::tie(scale.lowest, scale.highest, scale.centre, scale.unit) =
      std::tie(given.lowest, given.highest, given.centre, given.unit);
#pragma omp simd
  for (Index k = 0; k < batch.size; ++k) batch.value[k] = encode(scale, values[k]);
}

LeaveOneOutScore linearize(const RatingScale& scale, RatingBatch& batch) {
  if (scale.rate > 0) {
    linearize_response(scale, batch);
  } else {
    std::copy_n(batch.value, batch.size, batch.target);
    std::copy_n(batch.noise, batch.size, batch.target_noise);
    std::fill_n(batch.sd, batch.size, 1.0f);
  }
  float squared_residual = 0, squared_z = 0;
#pragma omp simd reduction(+ : squared_residual, squared_z)
  for (Index k = 0; k < batch.size; ++k) {
    const float variance = batch.target_noise[k] + batch.variance[k], precision = 1 / variance;
    const float error = batch.target[k] - batch.mean[k];
    batch.noise_share[k] = batch.target_noise[k] * precision;
    batch.squared_error[k] = batch.noise_share[k] * precision * square(error);
    squared_residual += square(batch.sd[k] * error);
    const float root = std::sqrt(variance);
    batch.sd[k] *= root;
    batch.z[k] = error * precision * root;
    squared_z += precision * square(error);
  }
  std::fill(batch.sd + batch.size, batch.sd + RatingBatch::kCapacity, 1.0f);
  Packet log_sd = broadcast(0);
  for (Index k = 0; k < batch.size; k += kLanes)
    log_sd = Eigen::internal::padd(log_sd, Eigen::internal::plog(load(batch.sd + k)));
  return {double(batch.size), squared_residual, squared_z, predux(log_sd)};
}

}  // namespace fuserec::FUSEREC_LEVEL
