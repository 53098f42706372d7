#include "factors/inference/row_update.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "factors/inference/damping.h"
#include "linalg/packets.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

constexpr Index kBlock = 64;  // Edges whose design stays in the first-level cache.
constexpr Index kPrefetchAhead = 12;
constexpr float kLeastKept = 1e-3f;  // Bounds 1 - h against rounding.

float expand(Correction half) {
  const std::uint32_t bits = std::uint32_t(half) << 16;
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

Correction shorten(float value) {
  std::uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return Correction((bits + 0x8000) >> 16);
}

// Width is that of the panels, or 0 to read it at run time.
template <int Width>
class RowUpdate {
 public:
  RowUpdate(const RowLayout& layout, const Row& row, RowScratch& scratch)
      : layout_(layout), row_(row), scratch_(scratch), message_width_(whole_lines(1 + layout.rank)) {}

  void accumulate() {
    prepare_scratch();
    scratch_.precision = 0;
    scratch_.n_edges = row_.n_edges;
    std::fill_n(scratch_.matrix.row(0), layout_.size * width(), 0.0f);
    for (Index begin = 0; begin < row_.n_edges; begin += kBlock) {
      const Index n = std::min(kBlock, row_.n_edges - begin);
      for (Index q = begin; q < begin + n; ++q) read_message(q);
      const float* block = scratch_.design.row(begin);
      multiply_panel(Strided{block, 1, width()}, block, layout_.size, n, width(), true,
                     scratch_.matrix.row(0));
    }
  }

  void solve() {
    add_prior();
    invert();
  }

  NoiseGradient leave_out() {
    for (Index begin = 0; begin < row_.n_edges; begin += kBlock) {
      const Index n = std::min(kBlock, row_.n_edges - begin);
      multiply_panel(Strided{scratch_.design.row(begin), width(), 1}, scratch_.matrix.row(0), n, layout_.size,
                     width(), false, scratch_.gain.row(0));
      find_errors(begin, n);
      if (layout_.messages.cavities) write_cavities(begin, n);
      write_messages(begin, n);
    }
    return gradient_;
  }

 private:
  // Rows of the scratch's masks. The last two are a run of ones with a zero at their joint.
  enum Mask { kVector, kFactors, kOwn, kPivotRow, kOnes, kZeroAndOnes, kMasks };

  Index width() const { return Width > 0 ? Width : layout_.design->width(); }
  float* mask(Mask which) const { return scratch_.masks.row(0) + which * width(); }
  Correction* correction(Index q) const {
    return layout_.messages.corrections + Offset(row_.edge[q]) * message_width_;
  }

  float masked_dot(const float* a, const float* b, Mask which) const {
    Packet sum = broadcast(0);
    for (Index c = 0; c < width(); c += kLanes) {
      sum = pmadd(pmul(load(a + c), load(mask(which) + c)), load(b + c), sum);
    }
    return predux(sum);
  }

  void prepare_scratch() {
    if (scratch_.design.rows() < row_.n_edges) {
      scratch_.design = Panel(row_.n_edges + row_.n_edges / 4, width());
      scratch_.sd.resize(scratch_.design.rows());
    }
    if (scratch_.matrix.rows() > 0) return;
    scratch_.matrix = Panel(width(), width());
    scratch_.gain = Panel(kBlock, width());
    scratch_.masks = Panel(kMasks, width());
    for (Index c = 0; c < width(); ++c) {
      mask(kVector)[c] = c < layout_.size;
      mask(kFactors)[c] = c >= 1 && c <= layout_.rank;
      mask(kOwn)[c] = mask(kVector)[c] - mask(kFactors)[c];
      mask(kOnes)[c] = 1;
      mask(kZeroAndOnes)[c] = c > 0;
    }
  }

  // The matrix is [precision, precision * mean].
  void add_prior() {
    const float ridge = layout_.design_variance ? ridge_share(scratch_.n_edges) * scratch_.precision : 0;
    float* matrix = scratch_.matrix.row(0);
    for (Index c = 0; c < layout_.size; ++c, matrix += width()) {
      float precision = 1 / row_.prior_variance[c];
      if (ridge > 0 && c >= 1 && c <= layout_.rank) precision += ridge * layout_.design_variance[c];
      matrix[c] += precision;
      matrix[width() - 1] += precision * row_.prior_mean[c];
    }
  }

  void read_message(Index q) {
    if (const Index ahead = q + kPrefetchAhead; ahead < row_.n_edges) {
      Eigen::internal::prefetch(reinterpret_cast<const float*>(layout_.messages.edges + row_.edge[ahead]));
      for (Index c = 0; c < message_width_; c += 2 * kLine) {
        Eigen::internal::prefetch(reinterpret_cast<const float*>(correction(ahead) + c));
      }
      for (Index c = 0; c < width(); c += kLine) {
        Eigen::internal::prefetch(layout_.design->row(row_.other[ahead]) + c);
        if (layout_.messages.cavities)
          Eigen::internal::prefetch(layout_.other_variance->row(row_.other[ahead]) + c);
      }
    }
    const Edge& edge = layout_.messages.edges[row_.edge[q]];
    const float sd = std::sqrt(edge.noise + edge.variance), weight = 1 / sd;
    const float* other = layout_.design->row(0) + Offset(row_.other[q]) * width();
    const Correction* change = correction(q);
    float* x = scratch_.design.row(0) + Offset(q) * width();
    for (Index line = 0; line < width(); line += kLine) {
      if (line < message_width_) {
#pragma omp simd
        for (Index c = line; c < line + kLine; ++c) x[c] = weight * (other[c] - expand(change[c]));
      } else {
        for (Index c = line; c < line + kLine; c += kLanes) {
          pstore(x + c, pmul(broadcast(weight), load(other + c)));
        }
      }
    }
    x[width() - 1] = weight * (edge.target - edge.shift);
    scratch_.sd[q] = sd;
    scratch_.precision += weight * weight;
  }

  // Sweeping every pivot of [A, b] leaves [-inverse(A), inverse(A) b].
  void invert() {
    const Index size = layout_.size;
    float *matrix = scratch_.matrix.row(0), *pivot_row = mask(kPivotRow);
    for (Index k = 0; k < size; ++k) {
      // No pivot is below the prior's precision, except by rounding.
      const float inverse = std::min(1 / std::abs(matrix[k * width() + k]), row_.prior_variance[k]);
      constexpr int kPackets = (Width > 0 ? Width : kLine) / kLanes;
      for (Index c = 0; c < width(); c += kLanes) pstore(pivot_row + c, load(matrix + k * width() + c));
      for (Index first = 0; first < width(); first += kPackets * kLanes) {
        Packet keep[kPackets], scaled[kPackets];
        for (int p = 0; p < kPackets; ++p) {
          keep[p] = load_unaligned(mask(kZeroAndOnes) - k + first + p * kLanes);
          const Packet others = pmadd(load(pivot_row + first + p * kLanes), keep[p],
                                      Eigen::internal::psub(keep[p], broadcast(1)));
          scaled[p] = pmul(others, broadcast(inverse));
        }
        float* out = matrix + first;
        for (Index r = 0; r < size; ++r, out += width()) {
          const Packet factor = broadcast(pivot_row[r]);
          for (int p = 0; p < kPackets; ++p) {
            pstore(out + p * kLanes, pnmadd(factor, scaled[p], pmul(load(out + p * kLanes), keep[p])));
          }
        }
        for (int p = 0; p < kPackets; ++p) pstore(matrix + k * width() + first + p * kLanes, scaled[p]);
      }
    }
    for (Index c = 0; c < size; ++c, matrix += width()) {
      row_.mean[c] = matrix[width() - 1];
      row_.variance[c] = std::clamp(-matrix[c], 0.0f, row_.prior_variance[c]);
    }
  }

  // A row of the gain is [-C x, x'w]. Short loops without dependences let the CPU overlap the edges.
  void find_errors(Index begin, Index n) {
    const float *design = scratch_.design.row(begin), *gains = scratch_.gain.row(0),
                *sd = &scratch_.sd[begin];
    float leverage[kBlock];
    for (Index q = 0; q < n; ++q) {
      const float *x = design + q * width(), *gain = gains + q * width();
      leverage[q] = -masked_dot(x, gain, kVector);
      error_[q] = x[width() - 1] - gain[width() - 1];
    }
    float slope_square = 0, curvature = 0;
#pragma omp simd reduction(+ : slope_square, curvature)
    for (Index q = 0; q < n; ++q) {
      const float kept = 1 - leverage[q], inflation = 1 / (kept > kLeastKept ? kept : kLeastKept);
      const float precision = 1 / (sd[q] * sd[q]);
      slope_square += error_[q] * error_[q] * precision;
      curvature += kept * precision;
      error_[q] *= inflation;
      message_variance_[q] = std::abs(leverage[q]) * inflation * sd[q] * sd[q];
    }
    gradient_ = {gradient_.slope_square + slope_square, gradient_.curvature + curvature};
  }

  void write_cavities(Index begin, Index n) const {
    for (Index q = 0; q < n; ++q) {
      const Index e = row_.edge[begin + q];
      const Edge& edge = layout_.messages.edges[e];
      const float product =
          masked_dot(row_.variance, layout_.other_variance->row(row_.other[begin + q]), kFactors);
      layout_.messages.cavities[e] = {edge.target - error_[q] * scratch_.sd[begin + q],
                                      edge.variance + message_variance_[q] + product, product};
    }
  }

  void write_messages(Index begin, Index n) const {
    const float *design = scratch_.design.row(begin), *gains = scratch_.gain.row(0),
                *sd = &scratch_.sd[begin];
    const bool has_preferences = layout_.size > 1 + layout_.rank;
    const float* factors = mask(kFactors);
    for (Index q = 0; q < n; ++q) {
      const float *x = design + q * width(), *gain = gains + q * width();
      const float e = error_[q];
      Edge& edge = layout_.messages.edges[row_.edge[begin + q]];
      edge.variance = message_variance_[q];
      edge.shift = row_.mean[0] + e * gain[0];
      if (has_preferences) {
        Packet sum = broadcast(0);
        for (Index c = 0; c < width(); c += kLanes) {
          const Packet left_out = pmadd(broadcast(e), load(gain + c), load(row_.mean + c));
          sum = pmadd(pmul(load(x + c), load(mask(kOwn) + c)), left_out, sum);
        }
        edge.shift = sd[q] * predux(sum);
      }
      Correction* change = correction(begin + q);
      for (Index line = 0; line < message_width_; line += kLine) {
#pragma omp simd
        for (Index c = line; c < line + kLine; ++c) change[c] = shorten(-e * gain[c] * factors[c]);
      }
    }
  }

  const RowLayout layout_;
  const Row row_;
  RowScratch& scratch_;
  const Index message_width_;
  NoiseGradient gradient_;
  float error_[kBlock],
      message_variance_[kBlock];  // Per edge of a block: e, and the variance of x'w without it.
};

template <class Step>
auto run(const RowLayout& layout, const Row& row, RowScratch& scratch, Step step) {
  switch (layout.design->width()) {
    case 16:
      return step(RowUpdate<16>(layout, row, scratch));
    case 32:
      return step(RowUpdate<32>(layout, row, scratch));
    case 48:
      return step(RowUpdate<48>(layout, row, scratch));
    case 64:
      return step(RowUpdate<64>(layout, row, scratch));
    default:
      return step(RowUpdate<0>(layout, row, scratch));
  }
}

}  // namespace

void accumulate_row(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  run(layout, row, scratch, [](auto&& update) { update.accumulate(); });
}

void solve_row(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  run(layout, row, scratch, [](auto&& update) { update.solve(); });
}

NoiseGradient leave_out_edges(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  return run(layout, row, scratch, [](auto&& update) { return update.leave_out(); });
}

}  // namespace fuserec::FUSEREC_LEVEL
