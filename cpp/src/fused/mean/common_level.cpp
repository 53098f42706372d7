#include "fused/mean/common_level.h"

#include <cmath>

#include "linalg/dense.h"

namespace fuserec {
namespace {

constexpr double kRidge = 1e-11;
constexpr int kPower = 6;
constexpr int kPasses = 3;  // Rounding leaves a small share of the null part behind.
constexpr Index kMembersPerProduct = 512;

// Adds a side's features times [y, x, rating], summed over the ratings, to its rows of that product.
void add_products(const Dataset& data, const Side& side, double* rows, Execution& execution) {
  const Matrix &y = data.items.features.values, &x = data.users.features.values, &own = side.features.values;
  const Index width = y.cols + x.cols + 1;
  Matrix part(own.cols, width);
  for (Index first = 0; first < side.size; first += kMembersPerProduct) {
    Matrix sums(std::min(kMembersPerProduct, side.size - first), width);
    execution.for_each(sums.rows, 16, [&](Index k, int) {
      double* sum = sums.row(k);
      for (const Index* r = side.ratings.begin(first + k); r != side.ratings.end(first + k); ++r) {
        const double *y_row = y.row(data.ratings.item[*r]), *x_row = x.row(data.ratings.user[*r]);
        for (Index c = 0; c < y.cols; ++c) sum[c] += y_row[c];
        for (Index c = 0; c < x.cols; ++c) sum[y.cols + c] += x_row[c];
        sum[width - 1] += data.ratings.value[*r];
      }
    });
    multiply_transposed(own.row(first), sums.row(0), own.cols, sums.rows, width, part.row(0));
    std::transform(part.values.begin(), part.values.end(), rows, rows, std::plus<>());
  }
}

}  // namespace

CommonLevel::CommonLevel(const Dataset& data, Execution& execution) {
  const Index n_y = data.items.features.values.cols, n = n_y + data.users.features.values.cols;
  factor_ = Matrix(n, n + 1);
  add_products(data, data.items, factor_.row(0), execution);
  add_products(data, data.users, factor_.row(n_y), execution);
  for (Index a = 0; a < n; ++a) {
    double* row = factor_.row(a);
    scale_.push_back(row[a] > 0 ? 1 / std::sqrt(row[a]) : 1);
    moments_.push_back(row[n] * scale_[a]);
    for (Index b = 0; b < a; ++b) {
      row[b] = (row[b] * scale_[a] * scale_[b] - dot(row, factor_.row(b), b)) / factor_(b, b);
    }
    row[a] = std::sqrt(std::max(row[a] * square(scale_[a]) + kRidge - dot(row, row, a), kRidge));
    execution.poll();
  }
}

void CommonLevel::divide(std::vector<double>& x, Execution& execution) const {
  execution.poll();
  for (Index a = 0; a < count(x); ++a) x[a] = (x[a] - dot(factor_.row(a), x.data(), a)) / factor_(a, a);
  for (Index a = count(x) - 1; a >= 0; --a) {
    const double value = x[a] /= factor_(a, a), *row = factor_.row(a);
    for (Index b = 0; b < a; ++b) x[b] -= value * row[b];
  }
}

std::vector<double> CommonLevel::solve(std::vector<double> x, Execution& execution) const {
  for (Index c = 0; c < size(); ++c) x[c] *= scale_[c];
  divide(x, execution);
  for (Index c = 0; c < size(); ++c) x[c] *= scale_[c];
  return x;
}

std::vector<double> CommonLevel::null_part(const std::vector<double>& x, Execution& execution) const {
  std::vector<double> found(x.size()), rest(x.size());
  for (int pass = 0; pass < kPasses; ++pass) {
    std::transform(x.begin(), x.end(), found.begin(), rest.begin(), std::minus<>());
    for (int power = 0; power < kPower; ++power) {
      divide(rest, execution);
      for (double& value : rest) value *= kRidge;
    }
    std::transform(found.begin(), found.end(), rest.begin(), found.begin(), std::plus<>());
  }
  return found;
}

void CommonLevel::shift(const std::vector<double>& level, double sign, Coefficients& coefficients) const {
  Index first = 0;
  for (const Index term : {kUserTerm, kItemTerm}) {
    Matrix& matrix = coefficients[term];
    for (Index row = 0; row < matrix.rows; ++row) {
      for (Index c = 0; c < matrix.cols; ++c) matrix(row, c) += sign * level[first + c] * scale_[first + c];
    }
    first += matrix.cols;
  }
}

// Each step is a ridge regression towards the one before, which takes the ridge's bias away.
void CommonLevel::fit(Coefficients& coefficients, Execution& execution) const {
  std::vector<double> level(moments_.size());
  for (int step = 0; step < kPower; ++step) {
    for (Index c = 0; c < count(level); ++c) level[c] = moments_[c] + kRidge * level[c];
    divide(level, execution);
  }
  shift(level, 1, coefficients);
}

void CommonLevel::normalise(const Design& design, Coefficients& coefficients, Execution& execution) const {
  std::vector<double> level;
  for (const Index term : {kUserTerm, kItemTerm}) {
    const std::vector<Index>& rated = design.terms()[term].rated;
    for (Index c = 0; c < coefficients[term].cols; ++c) {
      double total = 0;
      for (const Index owner : rated) total += coefficients[term](owner, c);
      level.push_back(total / count(rated) / scale_[level.size()]);
    }
  }
  shift(null_part(level, execution), -1, coefficients);
}

}  // namespace fuserec
