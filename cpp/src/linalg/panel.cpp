#include "linalg/panel.h"

#include <algorithm>

namespace fuserec {
namespace {

constexpr Index kBlockRows = 128;
constexpr Index kMostParts = 64;

}  // namespace

Grid<float> Panel::to_grid(Index cols) const {
  Grid<float> grid(rows_, cols);
  for (Index r = 0; r < rows_; ++r) std::copy_n(row(r), cols, grid.row(r));
  return grid;
}

void Panel::assign(const Grid<float>& grid) {
  for (Index r = 0; r < std::min(rows_, grid.rows); ++r) std::copy_n(grid.row(r), grid.cols, row(r));
}

void multiply_rows(const Panel& a, Index begin, Index end, const Panel& b, float* out) {
  multiply_panel(Strided{a.row(begin), a.width(), 1}, b.row(0), end - begin, b.rows(), b.width(), false, out);
}

Panel product(const Panel& a, const Panel& b, Execution& execution) {
  Panel out(a.rows(), b.width());
  execution.for_chunks(a.rows(), 2 * kBlockRows, [&](Offset begin, Offset end, int) {
    multiply_rows(a, Index(begin), Index(end), b, out.row(Index(begin)));
  });
  return out;
}

Panel transposed_product(const Panel& a, Index cols, Index width, Execution& execution,
                         const std::function<void(Index, Index, float*)>& fill) {
  const Index grain = kBlockRows * (2 + a.rows() / (kBlockRows * kMostParts));
  std::vector<Panel> parts((a.rows() + grain - 1) / grain);
  execution.for_chunks(a.rows(), grain, [&](Offset first, Offset last, int) {
    Panel part(cols, width), block(kBlockRows, width);
    for (Index begin = Index(first); begin < last; begin += kBlockRows) {
      const Index end = std::min(begin + kBlockRows, Index(last));
      fill(begin, end, block.row(0));
      multiply_panel(Strided{a.row(begin), 1, a.width()}, block.row(0), cols, end - begin, part.width(), true,
                     part.row(0));
    }
    parts[first / grain] = std::move(part);
  });
  Panel total(cols, width);
  for (const Panel& part : parts) {
    std::transform(part.row(0), part.row(cols), total.row(0), total.row(0), std::plus<>());
  }
  return total;
}

Panel transposed_product(const Panel& a, Index cols, const Panel& t, Execution& execution) {
  return transposed_product(a, cols, t.width(), execution, [&](Index begin, Index end, float* out) {
    std::copy(t.row(begin), t.row(end), out);
  });
}

}  // namespace fuserec
