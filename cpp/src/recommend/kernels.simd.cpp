#include "recommend/kernels.h"

#include <cstring>

#include "linalg/panel.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

inline float larger(float a, float b) { return a > b ? a : b; }

template <int Knots>
void add_broken_line(const RoughLink link, const float* latent, Index n, float* scores) {
#pragma omp simd
  for (Index j = 0; j < n; ++j) {
    float sum = link.intercept + link.slope * latent[j];
    for (int k = 0; k < Knots; ++k) sum += link.turn[k] * larger(latent[j], link.knot[k]);
    scores[j] += sum;
  }
}

}  // namespace

void add_plain(const float* terms, Index n, float* scores) {
#pragma omp simd
  for (Index j = 0; j < n; ++j) scores[j] += terms[j];
}

void add_link(const RoughLink& link, const float* latent, Index n, float* scores) {
  if (link.straight) return add_broken_line<0>(link, latent, n, scores);
  add_broken_line<RoughLink::kMostKnots>(link, latent, n, scores);
}

void group_maxima(const float* scores, Index n, Index n_groups, float* maxima) {
  std::memcpy(maxima, scores, sizeof(float) * n_groups);
  for (Index first = n_groups; first < n; first += n_groups) {
    const Index length = n - first < n_groups ? n - first : n_groups;
#pragma omp simd
    for (Index g = 0; g < length; ++g) maxima[g] = larger(scores[first + g], maxima[g]);
  }
}

float nth_largest(const float* values, Index size, Index n) {
  constexpr float kNone = -std::numeric_limits<float>::infinity();
  float nth = kNone;
  for (const float* line = values; line < values + size; line += kLine) {
    Index no_smaller[kLine] = {};
    for (Index k = 0; k < size; ++k) {
#pragma omp simd
      for (Index j = 0; j < kLine; ++j) no_smaller[j] += values[k] >= line[j];
    }
#pragma omp simd reduction(max : nth)
    for (Index j = 0; j < kLine; ++j) nth = larger(no_smaller[j] >= n ? line[j] : kNone, nth);
  }
  return nth;
}

}  // namespace fuserec::FUSEREC_LEVEL
