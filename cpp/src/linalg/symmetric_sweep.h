// Inverts a small positive definite matrix in place, by sweeping its pivots. Sweeping all
// of [A, b] leaves [-inverse(A), inverse(A) b]. For *.simd.cpp files only.
#pragma once

#include <algorithm>
#include <cmath>

#include "linalg/packets.h"
#include "linalg/panel.h"

namespace fuserec::FUSEREC_LEVEL {

// The scratch of a sweep has two rows for pivots, and then two of ones with a zero at their joint.
inline Panel sweep_scratch(Index width) {
  Panel scratch(4, width);
  std::fill(scratch.row(2), scratch.row(4), 1.0f);
  scratch(3, 0) = 0;
  return scratch;
}

// Width is that of the panels, or 0 to read it at run time.
template <int Width>
class SymmetricSweep {
 public:
  // `largest_inverse` bounds the inverse of each pivot against rounding.
  SymmetricSweep(Panel& matrix, Index size, const float* largest_inverse, Panel& scratch)
      : matrix_(matrix.row(0)),
        pivot_rows_(scratch.row(0)),
        zero_among_ones_(scratch.row(3)),
        largest_inverse_(largest_inverse),
        size_(size),
        width_(matrix.width()) {}

  void run() {
    for (Index k = 0; k + 1 < size_; k += 2) sweep_two(k);
    if (size_ % 2 == 1) sweep(size_ - 1, 0, size_);
  }

 private:
  Index width() const { return Width > 0 ? Width : width_; }

  // Sweeps pivot k in the rows from `first_row` up to `end_row`, among which it lies.
  void sweep(Index k, Index first_row, Index end_row) {
    float *matrix = matrix_, *pivot_row = matrix + k * width();
    const Packet inverse = broadcast(std::min(1 / std::abs(pivot_row[k]), largest_inverse_[k]));
    const auto keep = [&](Index c) { return load_unaligned(zero_among_ones_ - k + c); };
    const auto scaled = [&](Index c) {
      return pmul(pmadd(load(pivot_row + c), keep(c), Eigen::internal::psub(keep(c), broadcast(1))), inverse);
    };
    for (Index r = first_row; r < end_row; ++r) {
      const Packet factor = broadcast(pivot_row[r]);
      float* out = matrix + r * width();
      for (Index c = 0; c < width() && r != k; c += kLanes)
        pstore(out + c, pnmadd(factor, scaled(c), pmul(load(out + c), keep(c))));
    }
    for (Index c = 0; c < width(); c += kLanes) pstore(pivot_row + c, scaled(c));
  }

  // Sweeps the pivots k and k + 1 in one pass over the matrix, whose stores bound the speed.
  void sweep_two(Index k) {
    float *matrix = matrix_, *pivots = matrix + k * width(), *before = pivot_rows_;
    for (Index c = 0; c < 2 * width(); c += kLanes) pstore(before + c, load(pivots + c));
    sweep(k, k, k + 2);
    sweep(k + 1, k, k + 2);
    // A strip's three vectors must fit in the registers.
    constexpr int kWhole = (Width > 0 ? Width : kLine) / kLanes;
    constexpr int kPackets = kWhole % 4 == 0 ? 4 : kWhole % 3 == 0 ? 3 : kWhole;
    for (Index first = 0; first < width(); first += kPackets * kLanes) {
      Packet keep[kPackets], upper[kPackets], lower[kPackets];
      for (int p = 0; p < kPackets; ++p) {
        const float* ones = zero_among_ones_ - k + first + p * kLanes;
        keep[p] =
            Eigen::internal::pcmp_lt(broadcast(0), pmul(load_unaligned(ones), load_unaligned(ones - 1)));
        upper[p] = load(pivots + first + p * kLanes);
        lower[p] = load(pivots + width() + first + p * kLanes);
      }
      float* out = matrix + first;
      for (Index r = 0, size = size_; r < size; ++r, out += width()) {
        if (r == k || r == k + 1) continue;
        const Packet a = broadcast(before[r]), b = broadcast(before[width() + r]);
        for (int p = 0; p < kPackets; ++p) {
          const Packet kept = Eigen::internal::pand(load(out + p * kLanes), keep[p]);
          pstore(out + p * kLanes, pnmadd(b, lower[p], pnmadd(a, upper[p], kept)));
        }
      }
    }
  }

  float *const matrix_, *const pivot_rows_;
  const float *const zero_among_ones_, *const largest_inverse_;
  const Index size_, width_;
};

}  // namespace fuserec::FUSEREC_LEVEL
