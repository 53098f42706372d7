#include "factors/likelihood.h"

#include <algorithm>
#include <cmath>

#include "factors/packets.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

constexpr float kFar = 20;                // Past it the logistic function is 0 or 1.
constexpr float kLeastCurvature = 0.02f;  // In units of 1 / s^2. It keeps a wild rating's target finite.
constexpr float kLeastNoiseShare = 0.2f;

float at_least(float value, float bound) { return value > bound ? value : bound; }
float within(float value, float bound) { return -at_least(-at_least(value, -bound), -bound); }

void exponentiate(float* values, Index n) {
  for (Index k = 0; k < n; k += kLanes) pstore(values + k, Eigen::internal::pexp(load(values + k)));
}

void match_continuous(RatingBatch& batch) {
#pragma omp simd
  for (Index k = 0; k < batch.size; ++k) {
    const float precision = 1 / (batch.noise[k] + batch.variance[k]);
    batch.target[k] = batch.code[k];
    batch.target_noise[k] = batch.noise[k];
    batch.expected[k] = batch.noise[k] * precision;
    batch.surprise[k] = batch.expected[k] * precision * square(batch.code[k] - batch.mean[k]);
  }
}

void match_levels(const std::vector<float>& cuts, RatingBatch& batch, CutSlopes& slopes) {
  constexpr Index kSize = RatingBatch::kCapacity;
  constexpr float kNoCut = 1e6f;
  const Index n = batch.size;
  float bounds[kMostLevels + 1] = {-kNoCut};
  *std::copy(cuts.begin(), cuts.end(), bounds + 1) = kNoCut;
  alignas(64) float low[kSize], high[kSize], width[kSize], low_odds[kSize] = {}, high_odds[kSize] = {},
                                                           gap_odds[kSize] = {};
  for (Index k = 0; k < n; ++k) {
    low[k] = bounds[Index(batch.code[k])];
    high[k] = bounds[Index(batch.code[k]) + 1];
  }
#pragma omp simd
  for (Index k = 0; k < n; ++k) {
    width[k] = kLogisticWidth * std::sqrt(batch.noise[k] + batch.variance[k]);
    const float inverse = 1 / width[k];
    gap_odds[k] = within((high[k] - low[k]) * inverse, kFar);
    low_odds[k] = within((low[k] - batch.mean[k]) * inverse, kFar);
    high_odds[k] = within((high[k] - batch.mean[k]) * inverse, kFar);
    low[k] = low_odds[k];
    high[k] = high_odds[k];
    batch.surprise[k] = gap_odds[k];
  }
  for (float* odds : {low_odds, high_odds, gap_odds}) exponentiate(odds, n);
#pragma omp simd
  for (Index k = 0; k < n; ++k) {
    // Z = F(high) (1 - F(low)) (1 - exp(low - high)), which makes every derivative a short sum.
    const float below = low_odds[k] / (1 + low_odds[k]), above = 1 / (1 + high_odds[k]);
    const float narrowness = 1 / at_least(gap_odds[k] - 1, 1e-4f), inverse = 1 / width[k];
    const float low_density = below * (1 - below), high_density = above * (1 - above);
    const float spread = width[k] / at_least(low_density + high_density, kLeastCurvature);
    batch.target[k] = batch.mean[k] + (below - above) * spread;
    batch.target_noise[k] =
        at_least(spread * width[k] - batch.variance[k], kLeastNoiseShare * batch.noise[k]);
    batch.expected[k] = batch.noise[k] / (batch.noise[k] + batch.variance[k]);
    const float sharpening = high[k] * above - low[k] * below + batch.surprise[k] * narrowness;
    batch.surprise[k] = batch.expected[k] * at_least(1 - sharpening, 0);
    low[k] = -(below + narrowness) * inverse;
    high[k] = (above + narrowness) * inverse;
    low_odds[k] = (low_density + narrowness * (1 + narrowness)) * inverse * inverse;
    high_odds[k] = (high_density + narrowness * (1 + narrowness)) * inverse * inverse;
  }
  for (Index k = 0; k < n; ++k) {
    const Index level = Index(batch.code[k]);
    slopes.slope[level] += low[k];
    slopes.slope[level + 1] += high[k];
    slopes.curvature[level] += low_odds[k];
    slopes.curvature[level + 1] += high_odds[k];
  }
}

}  // namespace

void match_moments(const RatingScale& scale, RatingBatch& batch, CutSlopes& slopes) {
  scale.levels.empty() ? match_continuous(batch) : match_levels(scale.cuts, batch, slopes);
}

}  // namespace fuserec::FUSEREC_LEVEL
