// Single-precision matrices whose rows are whole cache lines, and their products.
#pragma once

#include <functional>
#include <vector>

#include "support/buffer.h"
#include "support/execution.h"
#include "support/kernel.h"
#include "support/shards.h"

namespace fuserec {

inline constexpr Index kLine = 16;  // Floats.

constexpr Index whole_lines(Index n) { return (n + kLine - 1) / kLine * kLine; }

class Panel {
 public:
  Panel() = default;
  Panel(Index rows, Index cols)  // Of zeros.
      : rows_(rows), width_(whole_lines(cols)), lines_(Offset(rows) * (width_ / kLine)) {}

  Index rows() const { return rows_; }
  Index width() const { return width_; }
  float* row(Index r) { return reinterpret_cast<float*>(lines_.data()) + Offset(r) * width_; }
  const float* row(Index r) const {
    return reinterpret_cast<const float*>(lines_.data()) + Offset(r) * width_;
  }
  float& operator()(Index r, Index c) { return row(r)[c]; }
  float operator()(Index r, Index c) const { return row(r)[c]; }

  // The leading columns, without padding, and back.
  Grid<float> to_grid(Index cols) const;
  void assign(const Grid<float>& grid);

  void add_over(const Shards& shards) { shards.add(row(0), Offset(rows_) * width_); }

 private:
  struct alignas(kLine * sizeof(float)) Line {
    float values[kLine];
  };
  Index rows_ = 0;
  Index width_ = 0;
  LargeVector<Line> lines_;
};

// Any matrix: entry (r, c) is values[r * row_step + c * column_step].
struct Strided {
  const float* values;
  Offset row_step;
  Offset column_step;
};

// out += a b, or out = a b, for a of rows x inner. b and out are rows of panels of this width.
FUSEREC_KERNEL(void, multiply_panel,
               (Strided a, const float* b, Index rows, Index inner, Index width, bool add, float* out));

// out = the sum over k < n of weight[rows[k]] * panel.row(rows[k]).
FUSEREC_KERNEL(void, add_rows,
               (const Panel& panel, const Index* rows, Index n, const float* weight, float* out));

// The rows [begin, end) of a b, where a has as many columns as b has rows.
void multiply_rows(const Panel& a, Index begin, Index end, const Panel& b, float* out);
Panel product(const Panel& a, const Panel& b, Execution& execution);

// The first `cols` rows of a't. fill(begin, end, out) writes those rows of t, so t is never held whole.
Panel transposed_product(const Panel& a, Index cols, Index width, Execution& execution,
                         const std::function<void(Index, Index, float*)>& fill);
Panel transposed_product(const Panel& a, Index cols, const Panel& t, Execution& execution);

}  // namespace fuserec
