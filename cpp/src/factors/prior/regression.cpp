#include "factors/prior/regression.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr float kGroupShare = 0.1f;  // The share of an output's variance that a group is expected to explain,
constexpr float kGroupStrength = 10;  // and the number of weights that this guess is worth.
// Most columns of text or codes say little, and the data must argue for the exceptions.
constexpr float kSparseShare = 0.03f;
constexpr float kRelevanceStrength = 10;
constexpr float kConstantShare = 0.3f;  // The first output's constant is all but free instead.
constexpr float kTiny = 1e-30f;

// Per column, the sum of the products of entries.
std::vector<float> column_dots(const Panel& a, const Panel& b) {
  std::vector<float> sums(a.width());
  for (Index r = 0; r < a.rows(); ++r) {
    for (Index c = 0; c < a.width(); ++c) sums[c] += a(r, c) * b(r, c);
  }
  return sums;
}

template <class Body>
void for_entries(const Panel& panel, Body&& body) {
  for (Index r = 0; r < panel.rows(); ++r) {
    for (Index c = 0; c < panel.width(); ++c) body(r, c);
  }
}

std::vector<Index> with_sparse_groups(std::vector<Index> group_end, const Side* data) {
  const Index n_dense = group_end.back();
  for (Index k = 0; data && k < count(data->sparse_group_end); ++k)
    group_end.push_back(n_dense + data->sparse_group_end[k]);
  return group_end;
}

// The rows [begin, end) of a b, where b may have more rows than the `inner` columns of a.
void multiply_leading(const Panel& a, Index inner, Index begin, Index end, const Panel& b, float* out) {
  multiply_panel(Strided{a.row(begin), a.width(), 1}, b.row(0), end - begin, inner, b.width(), false, out);
}

}  // namespace

Regression::Regression(Panel covariates, std::vector<Index> group_end,
                       const std::vector<float>& output_variance, Execution& execution,
                       const Side* with_sparse, const Shards& shards)
    : shards_(shards),
      covariates_(std::move(covariates)),
      n_dense_(group_end.back()),
      sparse_(with_sparse ? SparseCovariates(*with_sparse, n_dense_, count(output_variance), execution)
                          : SparseCovariates()),
      group_end_(with_sparse_groups(std::move(group_end), with_sparse)),
      n_outputs_(count(output_variance)),
      weights_(group_end_.back(), n_outputs_),
      variance_(weights_),
      group_prior_(count(group_end_), n_outputs_),
      relevance_(group_end_.back(), 1) {
  Panel ones(covariates_.rows(), 1);
  for (Index row = 0; row < ones.rows(); ++row) ones(row, 0) = 1;
  const Panel totals = multiply_transposed(ones, true, execution);
  for (Index group = 0, column = 0; group < count(group_end_); ++group) {
    float norm = 0;
    for (; column < group_end_[group]; ++column) norm += totals(column, 0) / totals(0, 0);
    group_norm_.push_back(std::max(norm, 1e-3f));
    for (Index t = 0; t < n_outputs_; ++t) {
      group_prior_(group, t) = group == 0 ? (t == 0 ? 1 : kConstantShare * output_variance[t])
                                          : expected_share(group) * output_variance[t] / group_norm_[group];
    }
  }
}

float Regression::expected_share(Index group) const {
  return group_end_[group] > n_dense_ ? kSparseShare : kGroupShare;
}

Panel Regression::prior_precision() const {
  Panel precision(weights_.rows(), weights_.width());
  for (Index group = 0, column = 0; group < count(group_end_); ++group) {
    for (; column < group_end_[group]; ++column) {
      for (Index t = 0; t < n_outputs_; ++t) precision(column, t) = 1 / prior(group, column, t);
    }
  }
  return precision;
}

Panel Regression::inverse_diagonal(const Panel& precision, Execution& execution) const {
  const Panel ridge = prior_precision();
  Panel diagonal = multiply_transposed(precision, true, execution);
  for_entries(diagonal,
              [&](Index r, Index t) { diagonal(r, t) = 1 / (diagonal(r, t) + ridge(r, t) + kTiny); });
  return diagonal;
}

void Regression::weigh(const Panel& precision, Execution& execution) {
  Panel variance = inverse_diagonal(precision, execution);
  if (!sparse_.empty()) {
    std::copy(variance_.row(n_dense_), variance_.row(variance_.rows()), variance.row(n_dense_));
    sparse_.update_variances(precision, prior_precision(), variance, shards_, execution);
  }
  variance_ = std::move(variance);
}

void Regression::improve(const Panel& slope, const Panel& curvature, int iterations, Execution& execution) {
  const Index n = weights_.rows(), width = weights_.width();
  const Panel ridge = prior_precision(), preconditioner = inverse_diagonal(curvature, execution);
  Panel residual = multiply_transposed(slope, false, execution), direction(n, width), scaled(n, width);
  for_entries(residual, [&](Index r, Index t) { residual(r, t) -= ridge(r, t) * weights_(r, t); });
  std::vector<float> previous(width, 1);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for_entries(residual, [&](Index r, Index t) { scaled(r, t) = preconditioner(r, t) * residual(r, t); });
    const std::vector<float> size = column_dots(scaled, residual);
    for_entries(residual, [&](Index r, Index t) {
      direction(r, t) = scaled(r, t) + size[t] / (previous[t] + kTiny) * direction(r, t);
    });
    Panel image = curved(direction, curvature, execution);
    for_entries(image, [&](Index r, Index t) { image(r, t) += ridge(r, t) * direction(r, t); });
    const std::vector<float> stiffness = column_dots(image, direction);
    for_entries(image, [&](Index r, Index t) {
      const float length = size[t] / (stiffness[t] + kTiny);
      weights_(r, t) += length * direction(r, t);
      residual(r, t) -= length * image(r, t);
    });
    previous = size;
  }
}

void Regression::learn_prior(const std::vector<float>& output_variance) {
  for (Index t = 1; t < n_outputs_; ++t) group_prior_(0, t) = kConstantShare * output_variance[t];
  for (Index group = 1; group < count(group_end_); ++group) {
    std::vector<float> squares(n_outputs_), determined(n_outputs_);
    for (Index column = group_end_[group - 1]; column < group_end_[group]; ++column) {
      float column_squares = 0, column_determined = 0;
      for (Index t = 0; t < n_outputs_; ++t) {
        const float share = std::max(0.0f, 1 - variance_(column, t) / prior(group, column, t));
        squares[t] += square(weights_(column, t)) / relevance_[column];
        determined[t] += share;
        column_squares += square(weights_(column, t)) / group_prior_(group, t);
        column_determined += share;
      }
      if (column >= n_dense_) continue;  // A rare word has too few rows to learn its own relevance.
      relevance_[column] = (column_squares + kRelevanceStrength) / (column_determined + kRelevanceStrength);
    }
    for (Index t = 0; t < n_outputs_; ++t) {
      const float guess = expected_share(group) * output_variance[t] / group_norm_[group];
      group_prior_(group, t) = (squares[t] + kGroupStrength * guess) / (determined[t] + kGroupStrength);
    }
  }
}

void Regression::predict(Index begin, Index end, float* mean) const { multiply(begin, end, weights_, mean); }

void Regression::predict_variance(Index begin, Index end, float* variance) const {
  Panel squares(end - begin, n_dense_);
  write_squares(begin, end, squares.row(0));
  multiply_leading(squares, n_dense_, 0, end - begin, variance_, variance);
  sparse_.add_variance(begin, end, variance);
}

Grid<float> Regression::weights_between(Index begin, Index end) const {
  Grid<float> grid(end - begin, n_outputs_);
  for (Index r = begin; r < end; ++r) std::copy_n(weights_.row(r), n_outputs_, grid.row(r - begin));
  return grid;
}

void Regression::multiply(Index begin, Index end, const Panel& weights, float* out) const {
  multiply_leading(covariates_, n_dense_, begin, end, weights, out);
  sparse_.add_product(begin, end, weights, out);
}

void Regression::write_squares(Index begin, Index end, float* out) const {
  std::transform(covariates_.row(begin), covariates_.row(end), out, [](float x) { return x * x; });
}

Panel Regression::multiply_transposed(const Panel& t, bool squared, Execution& execution) const {
  // The product is taken as its transpose, t'X, in which the squares can be written block by block.
  const Panel dense = transposed_product(t, std::min(n_outputs_, t.width()), covariates_.width(), execution,
                                         [&](Index begin, Index end, float* out) {
                                           if (squared) return write_squares(begin, end, out);
                                           std::copy(covariates_.row(begin), covariates_.row(end), out);
                                         });
  Panel all(weights_.rows(), t.width());
  for (Index column = 0; column < n_dense_; ++column) {
    for (Index output = 0; output < dense.rows(); ++output) all(column, output) = dense(output, column);
  }
  if (!sparse_.empty()) sparse_.transposed_product(t, squared, all, execution);
  all.add_over(shards_);
  return all;
}

Panel Regression::curved(const Panel& direction, const Panel& curvature, Execution& execution) const {
  const auto write_rows = [&](Index begin, Index end, float* out) {
    multiply(begin, end, direction, out);
    std::transform(curvature.row(begin), curvature.row(end), out, out, std::multiplies<>());
  };
  if (sparse_.empty()) {
    Panel image = transposed_product(covariates_, n_dense_, direction.width(), execution, write_rows);
    image.add_over(shards_);
    return image;
  }
  Panel rows(covariates_.rows(), direction.width());  // Sparse columns are summed over all rows at once.
  execution.for_chunks(rows.rows(), kRowsPerChunk, [&](Offset begin, Offset end, int) {
    write_rows(Index(begin), Index(end), rows.row(Index(begin)));
  });
  return multiply_transposed(rows, false, execution);
}

}  // namespace fuserec
