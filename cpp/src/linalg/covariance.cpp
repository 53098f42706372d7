#include "linalg/covariance.h"

#include <cmath>

#include "linalg/dense.h"

namespace fuserec {
namespace {

constexpr Index kRowsAtOnce = 256;
constexpr double kLeastVariance = 1e-10;  // Relative. Below it lies the rounding of single precision.

}  // namespace

// Sums are taken around the first row, so that a constant column has a variance of exactly 0.
Covariance covariance_of(Index n, Index width, const std::function<void(Index, double*)>& write,
                         const std::function<double(Index)>& weight, Execution& execution) {
  Covariance moments{std::vector<double>(width), Matrix(width, width)};
  std::vector<double> origin(width), &mean = moments.mean, &sums = moments.covariance.values;
  write(0, origin.data());
  Matrix rows(kRowsAtOnce, width), part(width, width);
  double total = 0;
  for (Index first = 0; first < n; first += kRowsAtOnce) {
    execution.poll();
    const Index n_rows = std::min(kRowsAtOnce, n - first);
    for (Index k = 0; k < n_rows; ++k) {
      const double share = weight(first + k), root = std::sqrt(share);
      total += share;
      write(first + k, rows.row(k));
      for (Index c = 0; c < width; ++c) mean[c] += root * (rows(k, c) = root * (rows(k, c) - origin[c]));
    }
    multiply_transposed(rows.row(0), rows.row(0), width, n_rows, width, part.row(0));
    std::transform(sums.begin(), sums.end(), part.values.begin(), sums.begin(), std::plus<>());
  }
  for (double& value : mean) value /= total;
  for (Index a = 0; a < width; ++a) {
    for (Index b = 0; b < width; ++b)
      moments.covariance(a, b) = moments.covariance(a, b) / total - mean[a] * mean[b];
  }
  for (Index c = 0; c < width; ++c) mean[c] += origin[c];
  return moments;
}

// Through the correlations, so that the units of the columns do not matter.
Matrix whitening(const Covariance& moments, double least) {
  const Index width = count(moments.mean);
  std::vector<double> gain(width), values(width);
  for (Index c = 0; c < width; ++c) {
    const double variance = moments.covariance(c, c);
    gain[c] = variance > kLeastVariance * square(moments.mean[c]) ? 1 / std::sqrt(variance) : 0;
  }
  Matrix axes(width, width);
  for (Index a = 0; a < width; ++a) {
    for (Index b = 0; b < width; ++b) axes(a, b) = gain[a] * moments.covariance(a, b) * gain[b];
  }
  symmetric_eigen(axes.row(0), width, values.data());
  const auto varies = [&](double value) { return value > std::max(least, kLeastVariance * width); };
  Matrix white(Index(std::count_if(values.begin(), values.end(), varies)), width);
  for (Index r = 0, k = width - 1; r < white.rows; ++r, --k) {
    for (Index c = 0; c < width; ++c) white(r, c) = axes(k, c) * gain[c] / std::sqrt(values[k]);
  }
  return white;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix out(a.rows, b.cols);
  multiply(a.row(0), b.row(0), a.rows, a.cols, b.cols, out.row(0));
  return out;
}

Matrix transposed(const Matrix& a) {
  Matrix out(a.cols, a.rows);
  for (Index r = 0; r < a.rows; ++r) {
    for (Index c = 0; c < a.cols; ++c) out(c, r) = a(r, c);
  }
  return out;
}

}  // namespace fuserec
