#include "mean/common_level.h"

#include <cmath>

#include "linalg/dense.h"

namespace fuserec {
namespace {

constexpr double kNullEigenvalue = 1e-11;

}  // namespace

CommonLevel::CommonLevel(const Problem& problem) : problem_(problem) {
  const Dataset& data = problem.data;
  const Matrix &y = data.items.features.values, &x = data.users.features.values;
  const Index width = y.cols + x.cols;
  Matrix gram(width, width);
  moments_.assign(width, 0);

  // A side's rows of the Gram matrix are its features times, for each of its members, the sum of [y, x,
  // target].
  for (const Side* side : {&data.items, &data.users}) {
    const Matrix& features = side->features.values;
    const Index first = side == &data.items ? 0 : y.cols;
    Matrix sums(side->size, width);
    for (const Index member : side->rated) {
      double* sum = sums.row(member);
      double target = 0;
      for (const Index* r = side->ratings.begin(member); r != side->ratings.end(member); ++r) {
        const double *y_row = y.row(data.ratings.item[*r]), *x_row = x.row(data.ratings.user[*r]);
        for (Index c = 0; c < y.cols; ++c) sum[c] += y_row[c];
        for (Index c = 0; c < x.cols; ++c) sum[y.cols + c] += x_row[c];
        target += problem.target(*r);
      }
      for (Index c = 0; c < features.cols; ++c) moments_[first + c] += features(member, c) * target;
    }
    multiply_transposed(features.values.data(), sums.values.data(), features.cols, side->size, width,
                        gram.row(first));
  }

  for (Index c = 0; c < width; ++c) scale_.push_back(gram(c, c) > 0 ? 1 / std::sqrt(gram(c, c)) : 1);
  for (Index a = 0; a < width; ++a) {
    moments_[a] *= scale_[a];
    for (Index b = 0; b < width; ++b) gram(a, b) *= scale_[a] * scale_[b];
  }
  eigenvalues_.resize(width);
  symmetric_eigen(gram.values.data(), width, eigenvalues_.data());
  eigenvectors_ = std::move(gram);
}

template <class Gain>
std::vector<double> CommonLevel::filter(const std::vector<double>& x, Gain gain) const {
  const Index width = count(x);
  std::vector<double> filtered(width, 0.0);
  for (Index k = 0; k < width; ++k) {
    const double amount = gain(eigenvalues_[k]) * dot(eigenvectors_.row(k), x.data(), width);
    for (Index c = 0; c < width; ++c) filtered[c] += amount * eigenvectors_(k, c);
  }
  return filtered;
}

void CommonLevel::shift(const std::vector<double>& level, Coefficients& coefficients) const {
  Index first = 0;
  for (const Index term : {kUserTerm, kItemTerm}) {
    Matrix& matrix = coefficients[term];
    for (Index row = 0; row < matrix.rows; ++row) {
      for (Index c = 0; c < matrix.cols; ++c) matrix(row, c) += level[first + c] * scale_[first + c];
    }
    first += matrix.cols;
  }
}

Coefficients CommonLevel::fused_fit() const {
  Coefficients coefficients = problem_.design.zeros();
  shift(filter(moments_, [](double value) { return value > kNullEigenvalue ? 1 / value : 0; }), coefficients);
  return coefficients;
}

void CommonLevel::normalise(Coefficients& coefficients) const {
  std::vector<double> level;
  for (const Index term : {kUserTerm, kItemTerm}) {
    const std::vector<Index>& rated = problem_.design.terms()[term].rated;
    for (Index c = 0; c < coefficients[term].cols; ++c) {
      double total = 0;
      for (const Index owner : rated) total += coefficients[term](owner, c);
      level.push_back(total / count(rated) / scale_[level.size()]);
    }
  }
  shift(filter(level, [](double value) { return value > kNullEigenvalue ? 0.0 : -1.0; }), coefficients);
}

}  // namespace fuserec
