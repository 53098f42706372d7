#include "data/features.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "data/limits.h"
#include "linalg/sparse.h"
#include "support/require.h"

namespace fuserec {

void check_sparse_features(const SparseMatrix& values, Index n_rows, Index n_cols, const char* side) {
  check_sparse(values, "a matrix of sparse features");
  require(values.cols <= limits::kWords, values.cols, " sparse features are more than the limit of ",
          limits::kWords);
  require(values.rows == 0 || (values.rows == n_rows && values.cols == n_cols), "the sparse ", side,
          " features must be ", n_rows, " x ", n_cols, ", not ", values.rows, " x ", values.cols);
  require(std::all_of(values.value.begin(), values.value.end(),
                      [](float x) { return std::abs(x) <= limits::kSparseValue; }),
          "sparse ", side, " features must not be larger than ", limits::kSparseValue);
}

void check_sparse_groups(const std::vector<Index>& group_end, Index n_cols, const char* side) {
  const bool rises =
      std::adjacent_find(group_end.begin(), group_end.end(), std::greater_equal<>()) == group_end.end();
  require(group_end.empty() ? n_cols == 0 : rises && group_end.front() > 0 && group_end.back() == n_cols,
          "the groups of sparse ", side, " features must end in rising order, the last at ", n_cols);
}

FeatureScaling::FeatureScaling(const Matrix& raw, const std::vector<Index>& rated_rows, bool standardize,
                               bool constant)
    : has_constant(constant), mean(raw.cols, 0.0), centre(raw.cols, 0.0), scale(raw.cols, 1.0) {
  std::vector<double> seen;
  for (Index c = 0; c < raw.cols; ++c) {
    seen.clear();
    for (const Index row : rated_rows) {
      if (row < raw.rows && std::isfinite(raw(row, c))) seen.push_back(raw(row, c));
    }
    if (seen.empty()) {
      if (standardize) scale[c] = kInfinity;
      continue;
    }
    double low, high;
    std::tie(low, high) = range_of(seen);
    const double gap = high - low, n = count(seen);
    double offset = 0, variance = 0;
    for (const double value : seen) offset += (value - low) / n;
    mean[c] = low + offset;
    if (!standardize) continue;
    centre[c] = mean[c];
    if (gap == 0) {  // Nothing can be learned about this column, so a new row's value must not count.
      scale[c] = kInfinity;
      continue;
    }
    for (const double value : seen) variance += square((value - mean[c]) / gap) / n;
    const bool two_valued =
        std::all_of(seen.begin(), seen.end(), [&](double v) { return v == low || v == high; });
    scale[c] = two_valued ? gap : gap * std::sqrt(variance);
  }
}

FeatureRows FeatureScaling::apply(const Matrix& raw, Index n_rows, const char* side) const {
  require(raw.rows == 0 || raw.cols == count(centre), side, " features have ", raw.cols,
          " columns, but the model has ", count(centre));
  FeatureRows rows{Matrix(n_rows, width(), 1.0), std::vector<std::uint8_t>(n_rows, 0)};
  for (Index row = 0; row < n_rows; ++row) {
    double* out = rows.values.row(row) + first_feature();
    for (Index c = 0; c < count(centre); ++c) {
      const double value = row < raw.rows ? raw(row, c) : kNaN;
      require(!std::isinf(value), side, " feature ", c, " is infinite in row ", row);
      rows.described[row] |= !std::isnan(value);
      out[c] = ((std::isnan(value) ? mean[c] : value) - centre[c]) / scale[c];
    }
  }
  return rows;
}

}  // namespace fuserec
