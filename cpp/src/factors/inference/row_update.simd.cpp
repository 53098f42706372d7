#include "factors/inference/row_update.h"

#include <algorithm>
#include <cmath>

#include "factors/inference/damping.h"
#include "linalg/packet_tools.h"
#include "linalg/symmetric_sweep.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

constexpr Index kBlock = 48;         // Edges whose design stays in the first-level cache.
constexpr float kLeastKept = 1e-3f;  // Bounds 1 - h against rounding.
constexpr float kTiniestGain = 1e-20f;

using Eigen::internal::print;  // Rounds to whole numbers.

// Width is that of the panels, or 0 to read it at run time.
template <int Width>
class RowUpdate {
 public:
  RowUpdate(const RowLayout& layout, const Row& row, RowScratch& scratch)
      : layout_(layout),
        row_(row),
        scratch_(scratch),
        message_width_(layout.messages.stride > 1 ? whole_lines(1 + layout.rank) : 0) {}

  void accumulate(bool with_sums) {
    prepare_scratch();
    scratch_.precision = 0;
    scratch_.n_edges = row_.n_edges;
    if (row_.n_edges == 0) std::fill_n(scratch_.matrix.row(0), layout_.size * width(), 0.0f);
    for (Index begin = 0; begin < row_.n_edges; begin += kBlock) {
      const Index n = std::min(kBlock, row_.n_edges - begin);
      read_messages(begin, n);
      if (!with_sums) continue;
      const float* block = scratch_.design.row(begin);
      multiply_panel(Strided{block, 1, width()}, block, layout_.size, n, width(), begin > 0,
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
  enum Mask { kVector, kFactors, kOwn, kLast, kMasks };  // The rows of the scratch's masks.

  Index width() const { return Width > 0 ? Width : layout_.design->width(); }
  float* mask(Mask which) const { return scratch_.masks.row(0) + which * width(); }
  Edge* edge_at(Index q) const {
    return layout_.messages.edges + Offset(row_.edge[q]) * layout_.messages.stride;
  }
  static std::int8_t* correction_of(Edge* edge) { return reinterpret_cast<std::int8_t*>(edge + 1); }

  // out[q] combines term(q, c) over all columns, where c is the first column of a packet.
  template <class Term, class Combine>
  EIGEN_ALWAYS_INLINE void reduce_per_edge(Index n, float* out, Term term, Combine combine) const {
    for (Index first = 0; first < n; first += kLanes) {
      const auto of_edge = [&](Index lane) {
        const Index q = std::min(first + lane, n - 1);
        Packet all = term(q, 0);
        for (Index c = kLanes; c < width(); c += kLanes) all = combine(all, term(q, c));
        return all;
      };
      pstore(out + first, reduce_each(0, of_edge, combine));
    }
  }
  template <class Term>
  EIGEN_ALWAYS_INLINE void sum_per_edge(Index n, float* out, Term term) const {
    reduce_per_edge(n, out, term, [](Packet a, Packet b) { return Eigen::internal::padd(a, b); });
  }

  void prepare_scratch() {
    if (scratch_.design.rows() < row_.n_edges) {
      scratch_.design = Panel(row_.n_edges + row_.n_edges / 4, width());
      scratch_.sd.resize(scratch_.design.rows());
    }
    if (scratch_.matrix.rows() > 0) return;
    scratch_.matrix = Panel(width(), width());
    scratch_.gain = Panel(kBlock, width());
    scratch_.sweep = sweep_scratch(width());
    scratch_.masks = Panel(kMasks, width());
    for (Index c = 0; c < width(); ++c) {
      mask(kVector)[c] = c < layout_.size;
      mask(kFactors)[c] = c >= 1 && c <= layout_.rank;
      mask(kOwn)[c] = mask(kVector)[c] - mask(kFactors)[c];
      mask(kLast)[c] = c == width() - 1;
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

  void prefetch(Index q) const {
    const Edge* edge = edge_at(q);
    Eigen::internal::prefetch(&edge->target);
    if (width() > 2 * kLine) Eigen::internal::prefetch(&edge[layout_.messages.stride - 1].target);
    for (Index c = 0; c < width(); c += kLine) {
      Eigen::internal::prefetch(layout_.design->row(0) + Offset(row_.other[q]) * width() + c);
      if (layout_.messages.cavities)
        Eigen::internal::prefetch(layout_.other_variance->row(0) + Offset(row_.other[q]) * width() + c);
    }
  }

  // Short loops without dependences let the CPU overlap the edges.
  void read_messages(Index begin, Index n) {
    const Index width = this->width(), message_width = message_width_;
    const Index n_to_fetch = std::min(n, row_.n_edges + row_.n_following - kBlock - begin);
    const float *design = layout_.design->row(0), *factors = mask(kFactors), *last = mask(kLast);
    const Index* other = row_.other + begin;
    float *sd = &scratch_.sd[begin], *x = scratch_.design.row(begin);
    Edge* edges[kBlock];
    alignas(64) float weight[kBlock], y[kBlock];
    for (Index q = 0; q < n; ++q) {
      const Edge* edge = edges[q] = edge_at(begin + q);
      weight[q] = layout_.noise_gain * edge->noise + edge->variance;
      y[q] = edge->target - edge->shift;
    }
    float precision = 0;
#pragma omp simd reduction(+ : precision)
    for (Index q = 0; q < n; ++q) {
      sd[q] = std::sqrt(weight[q]);
      weight[q] = 1 / sd[q];
      precision += weight[q] * weight[q];
    }
    scratch_.precision += precision;
    for (Index q = 0; q < n; ++q, x += width) {
      if (q < n_to_fetch) prefetch(begin + q + kBlock);
      const float* mean = design + Offset(other[q]) * width;
      const std::int8_t* bytes = correction_of(edges[q]);
      const Packet unit = broadcast(edges[q]->unit), scale = broadcast(weight[q]);
      const auto put = [&](Index c, Packet value) {
        if (c + kLanes == width) value = pmadd(load(last + c), broadcast(y[q]), value);
        pstore(x + c, pmul(scale, value));
      };
      const auto corrected = [&](Index c, Packet correction) {
        return pnmadd(pmul(unit, load(factors + c)), correction, load(mean + c));
      };
      for (Index line = 0; line < width; line += 2 * kLine) {
        for (Index c = line; c < line + kLine; c += kLanes) {
          if (line + kLine < width && line + kLine < message_width) {
            const Packet both = load_bytes(bytes + c - line / 2),
                         high = print(pmul(both, broadcast(1.0f / 16)));
            put(c, corrected(c, high));
            put(c + kLine, corrected(c + kLine, pnmadd(broadcast(16), high, both)));
            continue;
          }
          put(c, line < message_width
                     ? corrected(c, pmul(load_bytes(bytes + c - line / 2), broadcast(1.0f / 16)))
                     : load(mean + c));
          if (line + kLine < width) put(c + kLine, load(mean + c + kLine));
        }
      }
    }
  }

  void invert() {
    const Index size = layout_.size;
    // No pivot is below the prior's precision, except by rounding.
    SymmetricSweep<Width>(scratch_.matrix, size, row_.prior_variance, scratch_.sweep).run();
    const float* matrix = scratch_.matrix.row(0);
    for (Index c = 0; c < size; ++c, matrix += width()) {
      row_.mean[c] = matrix[width() - 1];
      row_.variance[c] = std::clamp(-matrix[c], 0.0f, row_.prior_variance[c]);
    }
  }

  // A row of the gain is [-C x, x'w].
  void find_errors(Index begin, Index n) {
    const float *design = scratch_.design.row(begin), *gains = scratch_.gain.row(0),
                *sd = &scratch_.sd[begin];
    alignas(64) float leverage[kBlock];  // With a minus sign.
    sum_per_edge(n, leverage, [&](Index q, Index c) {
      return pmul(pmul(load(design + q * width() + c), load(mask(kVector) + c)),
                  load(gains + q * width() + c));
    });
    for (Index q = 0; q < n; ++q) error_[q] = design[(q + 1) * width() - 1] - gains[(q + 1) * width() - 1];
    float slope_square = 0, curvature = 0;
#pragma omp simd reduction(+ : slope_square, curvature)
    for (Index q = 0; q < n; ++q) {
      const float kept = 1 + leverage[q], inflation = 1 / (kept > kLeastKept ? kept : kLeastKept);
      const float precision = 1 / (sd[q] * sd[q]);
      slope_square += error_[q] * error_[q] * precision;
      curvature += kept * precision;
      error_[q] *= inflation;
      message_variance_[q] = std::abs(leverage[q]) * inflation * sd[q] * sd[q];
    }
    gradient_ = {gradient_.slope_square + slope_square, gradient_.curvature + curvature};
  }

  void write_cavities(Index begin, Index n) const {
    const float *other_variance = layout_.other_variance->row(0), *sd = &scratch_.sd[begin];
    const Index* other = row_.other + begin;
    alignas(64) float product[kBlock];
    sum_per_edge(n, product, [&](Index q, Index c) {
      return pmul(pmul(load(row_.variance + c), load(mask(kFactors) + c)),
                  load(other_variance + Offset(other[q]) * width() + c));
    });
    for (Index q = 0; q < n; ++q) {
      const Edge& edge = *edge_at(begin + q);
      layout_.messages.cavities[row_.edge[begin + q] - layout_.messages.first_cavity] = {
          edge.target - error_[q] * sd[q], edge.variance + message_variance_[q] + product[q], product[q]};
    }
  }

  // The correction is -e times the gain, in the code of edges.h.
  void write_messages(Index begin, Index n) const {
    const Index width = this->width(), message_width = message_width_, stride = layout_.messages.stride;
    const float *design = scratch_.design.row(begin), *gains = scratch_.gain.row(0),
                *sd = &scratch_.sd[begin];
    const float *mean = row_.mean, *own = mask(kOwn), *factors = mask(kFactors);
    alignas(64) float shift[kBlock], step[kBlock];
    if (layout_.size > 1 + layout_.rank) {
      sum_per_edge(n, shift, [&](Index q, Index c) {
        const Packet left_out = pmadd(broadcast(error_[q]), load(gains + q * width + c), load(mean + c));
        return pmul(pmul(load(design + q * width + c), load(own + c)), left_out);
      });
      for (Index q = 0; q < n; ++q) shift[q] *= sd[q];
    } else {
      for (Index q = 0; q < n; ++q) shift[q] = mean[0] + error_[q] * gains[q * width];
    }
    const auto factor_gain = [&](Index q, Index c) {
      return pmul(load(gains + q * width + c), load(factors + c));
    };
    reduce_per_edge(
        n, step, [&](Index q, Index c) { return Eigen::internal::pabs(factor_gain(q, c)); },
        [](Packet a, Packet b) { return Eigen::internal::pmax(a, b); });
    alignas(64) float inverse_step[kBlock], unit[kBlock];
#pragma omp simd
    for (Index q = 0; q < n; ++q) {
      const float size = (step[q] + kTiniestGain) * (1 / kLargestCorrection);
      inverse_step[q] = 1 / size;
      unit[q] = -error_[q] * size;
    }
    Edge* const edges = layout_.messages.edges;
    const Index* number = row_.edge + begin;
    for (Index q = 0; q < n; ++q) {
      Edge* edge = edges + Offset(number[q]) * stride;
      edge->shift = shift[q];
      edge->variance = message_variance_[q];
      edge->unit = unit[q];
      std::int8_t* bytes = correction_of(edge);
      const auto steps = [&](Index c) { return pmul(factor_gain(q, c), broadcast(inverse_step[q])); };
      for (Index line = 0; line < width && line < message_width; line += 2 * kLine) {
        for (Index c = line; c < line + kLine; c += kLanes) {
          store_bytes(bytes + c - line / 2,
                      line + kLine < width && line + kLine < message_width
                          ? pmadd(broadcast(16), print(steps(c)), print(steps(c + kLine)))
                          : print(pmul(broadcast(16), steps(c))));
        }
      }
    }
  }

  const RowLayout layout_;
  const Row row_;
  RowScratch& scratch_;
  const Index message_width_;
  NoiseGradient gradient_;
  // Per edge of a block: e, and the variance of x'w without it.
  float error_[kBlock], message_variance_[kBlock];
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
  run(layout, row, scratch, [](auto&& update) { update.accumulate(true); });
}

void read_row(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  run(layout, row, scratch, [](auto&& update) { update.accumulate(false); });
}

void solve_row(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  run(layout, row, scratch, [](auto&& update) { update.solve(); });
}

NoiseGradient leave_out_edges(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  return run(layout, row, scratch, [](auto&& update) { return update.leave_out(); });
}

}  // namespace fuserec::FUSEREC_LEVEL
