#include "linalg/panel.h"

#include "linalg/packets.h"
#include "support/prefetch.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

constexpr int kTileRows = kLanes == 16 ? 8 : 6;  // The tile fills up to three quarters of the registers.

// Rows x Packets of the product, summed in registers.
template <int Rows, int Packets>
EIGEN_ALWAYS_INLINE void multiply_tile(Strided a, const float* b, Index inner, Index width, bool add,
                                       float* out) {
  Packet sums[Rows][Packets];
  for (int r = 0; r < Rows; ++r) {
    for (int p = 0; p < Packets; ++p) sums[r][p] = add ? load(out + r * width + p * kLanes) : broadcast(0);
  }
  for (Index q = 0; q < inner; ++q, b += width, a.values += a.column_step) {
    for (int r = 0; r < Rows; ++r) {
      const Packet factor = broadcast(a.values[r * a.row_step]);
      for (int p = 0; p < Packets; ++p) sums[r][p] = pmadd(factor, load(b + p * kLanes), sums[r][p]);
    }
  }
  for (int r = 0; r < Rows; ++r) {
    for (int p = 0; p < Packets; ++p) pstore(out + r * width + p * kLanes, sums[r][p]);
  }
}

template <int Rows>
void multiply_strips(Strided a, const float* b, Index rows, Index inner, Index width, bool add, float* out) {
  for (; rows >= Rows; rows -= Rows, a.values += Rows * a.row_step, out += Rows * width) {
    Index c = 0;
    if constexpr (kLanes == 16) {
      for (; width - c == 3 * kLanes || width - c > 4 * kLanes; c += 3 * kLanes) {
        multiply_tile<Rows, 3>(a, b + c, inner, width, add, out + c);
      }
    }
    for (; c + 2 * kLanes <= width; c += 2 * kLanes)
      multiply_tile<Rows, 2>(a, b + c, inner, width, add, out + c);
    if (c < width) multiply_tile<Rows, 1>(a, b + c, inner, width, add, out + c);
  }
  if constexpr (Rows > 1) {
    if (rows > 0) multiply_strips<Rows / 2>(a, b, rows, inner, width, add, out);
  }
}

template <int Packets>
void add_columns(const float* first, Offset width, const Index* rows, Index n, const float* weight, bool add,
                 float* out) {
  Packet sums[Packets];
  for (int p = 0; p < Packets; ++p) sums[p] = add ? load(out + p * kLanes) : broadcast(0);
  for (Index k = 0; k < n; ++k) {
    const Packet factor = broadcast(weight[rows[k]]);
    for (int p = 0; p < Packets; ++p)
      sums[p] = pmadd(factor, load(first + rows[k] * width + p * kLanes), sums[p]);
  }
  for (int p = 0; p < Packets; ++p) pstore(out + p * kLanes, sums[p]);
}

}  // namespace

void multiply_panel(Strided a, const float* b, Index rows, Index inner, Index width, bool add, float* out) {
  multiply_strips<kTileRows>(a, b, rows, inner, width, add, out);
}

void add_rows(const Panel& panel, const Index* rows, Index n, const float* weight, float* out) {
  // Wide rows take several passes. Those go over a few rows at a time, so that each row is fetched whole,
  // once.
  const Index width = panel.width(), step = width > 2 * kLine ? 8 : n;
  Index begin = 0;
  do {
    const Index size = n - begin < step ? n - begin : step;
    for (Index k = begin + size; k < n && k < begin + size + step; ++k) prefetch(panel.row(rows[k]), width);
    Index c = 0;
    for (; c + 2 * kLine <= width; c += 2 * kLine)
      add_columns<2 * kLine / kLanes>(panel.row(0) + c, width, rows + begin, size, weight, begin > 0,
                                      out + c);
    if (c < width)
      add_columns<kLine / kLanes>(panel.row(0) + c, width, rows + begin, size, weight, begin > 0, out + c);
    begin += size;
  } while (begin < n);
}

}  // namespace fuserec::FUSEREC_LEVEL
