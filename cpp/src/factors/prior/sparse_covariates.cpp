#include "factors/prior/sparse_covariates.h"

#include <algorithm>

#include "linalg/sparse.h"

namespace fuserec {
namespace {

constexpr Index kPerChunk = 256;
constexpr float kLeastRest = 0.02f;  // The share of a weight's precision that is left without one row.

// What a row tells about a weight: x^2 over the row's noise and the variance of its other terms.
inline float information(float x2, float precision, float marginal, float variance) {
  const float others = marginal - x2 * variance;
  return x2 * precision / (1 + precision * (others > 0 ? others : 0));
}

}  // namespace

SparseCovariates::SparseCovariates(const Side& data, Index first, Index n_outputs, Execution& execution)
    : first_(first) {
  const SparseMatrix& given = data.features.sparse;
  if (given.cols == 0) return;
  by_row_ = build_rows(data.size, given.cols, execution, [&](Index row, int, SparseEntries& out) {
    if (std::binary_search(data.rated.begin(), data.rated.end(), row)) out = entries_of(row_of(given, row));
  });
  by_column_ = strongest_transposed(by_row_, data.size, execution);
  marginal_ = cavity_ = Panel(data.size, n_outputs);
}

void SparseCovariates::add_product(Index begin, Index end, const Panel& weights, float* out) const {
  const Index width = weights.width();
  for (Index row = begin; row < end && !empty(); ++row, out += width) {
    const SparseRow x = row_of(by_row_, row);
    for (Index k = 0; k < x.size; ++k) {
      const float *w = weights.row(first_ + x.column[k]), value = x.value[k];
#pragma omp simd
      for (Index t = 0; t < width; ++t) out[t] += value * w[t];
    }
  }
}

void SparseCovariates::transposed_product(const Panel& t, bool squared, Panel& out,
                                          Execution& execution) const {
  const Index width = t.width();
  execution.for_each(by_column_.rows, kPerChunk, [&](Index column, int) {
    const SparseRow x = row_of(by_column_, column);
    float* sum = out.row(first_ + column);
    for (Index k = 0; k < x.size; ++k) {
      const float *terms = t.row(x.column[k]), value = squared ? square(x.value[k]) : x.value[k];
#pragma omp simd
      for (Index c = 0; c < width; ++c) sum[c] += value * terms[c];
    }
  });
}

void SparseCovariates::update_variances(const Panel& precision, const Panel& prior_precision, Panel& variance,
                                        const Shards& shards, Execution& execution) {
  const Index width = precision.width();
  Panel totals(by_column_.rows, width);
  execution.for_each(by_column_.rows, kPerChunk, [&](Index column, int) {
    const SparseRow x = row_of(by_column_, column);
    const float* v = variance.row(first_ + column);
    float* total = totals.row(column);
    for (Index k = 0; k < x.size; ++k) {
      const float *p = precision.row(x.column[k]), *m = marginal_.row(x.column[k]), x2 = square(x.value[k]);
#pragma omp simd
      for (Index t = 0; t < width; ++t) total[t] += information(x2, p[t], m[t], v[t]);
    }
  });
  totals.add_over(shards);
  std::transform(totals.row(0), totals.row(totals.rows()), prior_precision.row(first_), variance.row(first_),
                 [](float told, float prior) { return told + prior > 0 ? 1 / (told + prior) : 0; });
  execution.for_each(by_row_.rows, kPerChunk, [&](Index row, int) {
    const SparseRow x = row_of(by_row_, row);
    const float* p = precision.row(row);
    float *m = marginal_.row(row), *cavity = cavity_.row(row);
    std::fill_n(m, width, 0.0f);
    std::fill_n(cavity, width, 0.0f);
    for (Index k = 0; k < x.size; ++k) {
      const float *v = variance.row(first_ + x.column[k]), x2 = square(x.value[k]);
#pragma omp simd
      for (Index t = 0; t < width; ++t) m[t] += x2 * v[t];
    }
    for (Index k = 0; k < x.size; ++k) {
      const float *v = variance.row(first_ + x.column[k]), x2 = square(x.value[k]);
#pragma omp simd
      for (Index t = 0; t < width; ++t) {
        const float rest = 1 - v[t] * information(x2, p[t], m[t], v[t]);
        cavity[t] += x2 * v[t] / (rest > kLeastRest ? rest : kLeastRest);
      }
    }
  });
}

void SparseCovariates::add_variance(Index begin, Index end, float* out) const {
  if (!empty()) std::transform(cavity_.row(begin), cavity_.row(end), out, out, std::plus<>());
}

}  // namespace fuserec
