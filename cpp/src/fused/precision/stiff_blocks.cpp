#include "fused/precision/stiff_blocks.h"

#include <algorithm>
#include <utility>

namespace fuserec {
namespace {

template <int Rank = kMostLeading>
double inner(const Leading& x, const Leading& y) {
  double sum = x[0] * y[0];
  for (int k = 1; k < Rank; ++k) sum += x[k] * y[k];
  return sum;
}

// Gauss-Jordan, which needs no pivoting on a positive definite matrix.
template <int Rank>
void invert(std::array<Leading, kMostLeading>& matrix) {
  for (int k = 0; k < Rank; ++k) {
    const double scale = 1 / std::exchange(matrix[k][k], 1.0);
    for (int c = 0; c < Rank; ++c) matrix[k][c] *= scale;
    for (int r = 0; r < Rank; ++r) {
      const double factor = r == k ? 0 : std::exchange(matrix[r][k], 0.0);
      for (int c = 0; r != k && c < Rank; ++c) matrix[r][c] -= factor * matrix[k][c];
    }
  }
}

}  // namespace

void StiffBlocks::choose(const Dataset& data, const std::vector<int>& rank, const Leading* leading,
                         const double* variance) {
  blocks_.clear();
  rows_.clear();
  row_of_.assign(data.size(), -1);
  for (Index block = 0; block < data.n_blocks(); ++block) {
    if (rank[block] == 0) continue;
    for (Index r = data.block_start[block]; r < data.block_start[block + 1]; ++r) {
      row_of_[r] = count(rows_);
      rows_.push_back(
          {leading[r], {}, std::max(variance[r] - inner(leading[r], leading[r]), 0.0), count(blocks_)});
    }
    blocks_.push_back({rank[block], {}, {}});
  }
}

void StiffBlocks::start(double caution) {
  caution_ = caution;
  for (Row& row : rows_) row.dw = {};
  Square identity{};
  for (int k = 0; k < kMostLeading; ++k) identity[k][k] = 1;
  for (Block& block : blocks_) block.m = block.inverse = identity;
}

double StiffBlocks::curvature_of_rest(Index a, Index b, double covariance) const {
  const Row &i = rows_[row_of_[a]], &j = rows_[row_of_[b]];
  return i.rest * j.rest + square(covariance - inner(i.w, j.w));
}

template <int Rank>
StiffBlocks::Derivatives StiffBlocks::at(const Row& i, const Row& j) const {
  const Square& inverse = blocks_[i.block].inverse;
  Leading yi, yj;  // inverse(M) w
  for (int k = 0; k < Rank; ++k) {
    yi[k] = inner<Rank>(inverse[k], i.w);
    yj[k] = inner<Rank>(inverse[k], j.w);
  }
  const double half = &i == &j ? 0.5 : 1;
  const double ii = inner<Rank>(i.w, yi), ij = inner<Rank>(i.w, yj), jj = inner<Rank>(j.w, yj);
  const double rise = ij - i.rest * inner<Rank>(i.dw, yj) - j.rest * inner<Rank>(j.dw, yi);
  const double linear = 2 * square(rise) + (Rank > 1 ? ii * jj - square(ij) : 0);
  return {half * (inner<Rank>(i.w, j.w) - rise),
          caution_ * half * (half * linear + i.rest * jj + j.rest * ii)};
}

// Most stiff blocks have one direction, which needs a tenth of the arithmetic.
StiffBlocks::Derivatives StiffBlocks::at(Index a, Index b) const {
  const Row &i = rows_[row_of_[a]], &j = rows_[row_of_[b]];
  return blocks_[i.block].rank == 1 ? at<1>(i, j) : at<kMostLeading>(i, j);
}

template <int Rank>
void StiffBlocks::move(Row& i, Row& j, double x) {
  Block& block = blocks_[i.block];
  const double step = (&i == &j ? 0.5 : 1) * caution_ * x;
  const auto add = [&](Row& row, const Leading& w) {
    const Leading before = row.dw;
    for (int k = 0; k < Rank; ++k) row.dw[k] += step * w[k];
    for (int r = 0; r < Rank; ++r) {
      for (int c = 0; c < Rank; ++c)
        block.m[r][c] += step * row.w[r] * w[c] - row.rest * (row.dw[r] * row.dw[c] - before[r] * before[c]);
    }
  };
  add(i, j.w);
  add(j, i.w);
  for (int r = 0; r < Rank; ++r) std::copy_n(block.m[r].begin(), Rank, block.inverse[r].begin());
  invert<Rank>(block.inverse);
}

void StiffBlocks::move(Index a, Index b, double x) {
  Row &i = rows_[row_of_[a]], &j = rows_[row_of_[b]];
  blocks_[i.block].rank == 1 ? move<1>(i, j, x) : move<kMostLeading>(i, j, x);
}

// With T = (d W)' B (d W), this is half the trace of M + inverse(M) - 2 I + T + inverse(M) T.
double StiffBlocks::bend() const {
  double total = 0;
  for (const Block& block : blocks_) {
    for (int k = 0; k < kMostLeading; ++k) total += block.m[k][k] + block.inverse[k][k] - 2;
  }
  for (const Row& row : rows_) {
    for (int k = 0; k < kMostLeading; ++k)
      total += row.rest * row.dw[k] * (row.dw[k] + inner(blocks_[row.block].inverse[k], row.dw));
  }
  return 0.5 * total / caution_;
}

}  // namespace fuserec
