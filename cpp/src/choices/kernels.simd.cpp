#include "choices/kernels.h"

#include <cmath>
#include <cstring>

#include "linalg/packets.h"
#include "support/prefetch.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

// n is in whole lines.
inline float inner(const float* a, const float* b, Index n) {
  Packet sum = broadcast(0);
  for (Index k = 0; k < n; k += kLanes) sum = pmadd(load_unaligned(a + k), load_unaligned(b + k), sum);
  return predux(sum);
}

// `out` is two rows of a panel, of which the second is for scratch.
void multiply_symmetric(const Panel& lower, const float* diagonal, const float* x, Index n, float* out) {
  for (Index a = 0; a < whole_lines(n); ++a) out[a] = 0;

  for (Index a = 0; a < n; ++a) {
    const float* row = lower.row(a);
    const Packet factor = broadcast(x[a]);
    Packet sum = broadcast(0);
    for (Index b = 0; b < a; b += kLanes) {
      sum = pmadd(load(row + b), load(x + b), sum);
      pstore(out + b, pmadd(factor, load(row + b), load(out + b)));
    }
    out[whole_lines(n) + a] = predux(sum);
  }
  for (Index a = 0; a < n; ++a) out[a] += out[whole_lines(n) + a] + diagonal[a] * x[a];
}

}  // namespace

// The ridge is a large part of the diagonal, so the system is well conditioned and a few steps are enough.
void solve_ridge(const Panel& lower, Index n, Panel& vectors) {
  constexpr int kMostSteps = 20;
  constexpr float kTolerance = 1e-4f;  // Of the squared residual, against the first.
  if (n == 0) return;
  float *x = vectors.row(0), *residual = vectors.row(2), *direction = vectors.row(3), *image = vectors.row(4);
  const float* diagonal = vectors.row(1);
  std::memcpy(residual, x, sizeof(float) * n);
  std::memset(x, 0, sizeof(float) * n);
  float first = 0, previous = 1;
  for (int step = 0; step < kMostSteps; ++step) {
    for (Index a = 0; a < n; ++a) image[a] = residual[a] / diagonal[a];
    const float size = inner(image, residual, vectors.width());
    if (step == 0) first = size;
    if (size <= kTolerance * first) return;
    const float carried = step == 0 ? 0 : size / previous;
    for (Index a = 0; a < n; ++a) direction[a] = image[a] + carried * direction[a];
    multiply_symmetric(lower, diagonal, direction, n, image);
    const float curvature = inner(direction, image, vectors.width());
    if (!(curvature > 0)) return;  // Entries that were dropped from A can make it indefinite.
    const float length = size / curvature;
    for (Index a = 0; a < n; ++a) {
      x[a] += length * direction[a];
      residual[a] -= length * image[a];
    }
    previous = size;
  }
}

void taste_products(const Grid<float>& taste, const Panel& user, const Index* items, Index n,
                    float* const* out) {
  const Index width = taste.cols;
  for (Index k = 0; k < n && width > 0; ++k) {
    if (k + 2 < n) prefetch(taste.row(items[k + 2]), width);
    const float* item = taste.row(items[k]);
    out[0][k] = inner(user.row(0), item, kLine);
    const Index middle = whole_lines(width / 3);
    out[1][k] = inner(user.row(0), item, middle);
    out[2][k] = out[1][k] + inner(user.row(0) + middle, item + middle, width - middle);
    out[3][k] = inner(user.row(1), item, width);
  }
}

// The bits of 2^e (1 + m), read as an integer, are 2^23 (127 + e + m), and a cubic takes m to log2(1 + m).
void share_and_logarithm(const float* signal, Index n, float scale, float floor, float* share,
                         float* logarithm) {
  constexpr float kUnit = 1.0f / (1 << 23), kLogTwo = 0.69314718f;
  using Eigen::internal::pmax, Eigen::internal::pmin;
  for (Index k = 0; k < n; k += kLanes)
    pstore(share + k, pmin(pmax(pmul(broadcast(scale), load(signal + k)), broadcast(0)), broadcast(2)));
  for (Index k = 0; k < n; ++k) {
    const float value = share[k] + floor;
    std::int32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    const float m = kUnit * float(bits & 0x7fffff);
    logarithm[k] = kLogTwo * ((kUnit * float(bits) - 127) + m * (1 - m) * (0.42287f - 0.15639f * m));
  }
}

// The activation is the softsign, h / (1 + |h|), whose derivative is (1 - |softsign|)^2.
void activate(Panel& hidden, const float* weight, float* scores) {
  const Index n = hidden.width();
  for (Index k = 0; k < n; ++k) scores[k] = weight[0] * hidden(0, k);
  for (Index unit = 1; unit < hidden.rows(); ++unit) {
    float* row = hidden.row(unit);
    const float factor = weight[unit];
#pragma omp simd
    for (Index k = 0; k < n; ++k) {
      row[k] /= 1 + std::abs(row[k]);
      scores[k] += factor * row[k];
    }
  }
}

void backpropagate(const Panel& hidden, const float* weight, const float* slopes, float* gradient,
                   Panel& out) {
  const Index n = hidden.width();
  for (Index k = 0; k < n; ++k) out(k, 0) = weight[0] * slopes[k];
  for (Index unit = 1; unit < hidden.rows(); ++unit) {
    const float* row = hidden.row(unit);
    gradient[unit] += inner(row, slopes, n);
    for (Index first = 0; first < n; first += kLine) {
      float line[kLine];
      for (Index k = 0; k < kLine; ++k)
        line[k] = weight[unit] * slopes[first + k] * square(1 - std::abs(row[first + k]));
      for (Index k = 0; k < kLine; ++k) out(first + k, unit) = line[k];
    }
  }
}

}  // namespace fuserec::FUSEREC_LEVEL
