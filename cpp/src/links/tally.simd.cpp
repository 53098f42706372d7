#include "links/tally.h"

#include <cmath>

namespace fuserec::FUSEREC_LEVEL {
namespace {

constexpr float kClip = 1.5f;  // In standard deviations. On normal residuals it costs 7% of the information.
constexpr float kLeastVariance = 0.05f;  // Bounds 1 - rho^2 against rounding.
constexpr Index kBatch = 64;

inline float clipped(float x) { return x > kClip ? kClip : x < -kClip ? -kClip : x; }

}  // namespace

void tally_pairs(float residual, const float* other_residual, const float* implied, const Index* partner,
                 Index n, PairTally* tallies) {
  float a[kBatch], b[kBatch];
  for (Index first = 0; first < n; first += kBatch) {
    const Index size = n - first < kBatch ? n - first : kBatch;
    const float *rho = implied + first, *other = other_residual + first;
#pragma omp simd
    for (Index k = 0; k < size; ++k) {
      const float variance = 1 - rho[k] * rho[k];
      const float scale = 1 / std::sqrt(variance > kLeastVariance ? variance : kLeastVariance);
      a[k] = clipped(scale * (residual + rho[k] * other[k]));
      b[k] = clipped(scale * (other[k] + rho[k] * residual));
    }
    for (Index k = 0; k < size; ++k) {
      PairTally& tally = tallies[partner[first + k]];
      const float product = a[k] * b[k];
      tally = {tally.n + 1,
               tally.a + a[k],
               tally.b + b[k],
               tally.aa + a[k] * a[k],
               tally.bb + b[k] * b[k],
               tally.ab + product,
               tally.ab_squared + product * product,
               tally.implied + rho[k]};
    }
  }
}

}  // namespace fuserec::FUSEREC_LEVEL
