#include "explain/side_vectors.h"

#include "linalg/dense.h"
#include "recommend/score_vectors.h"

namespace fuserec {
namespace {

constexpr Index kRowsAtOnce = 256;
constexpr double kLeastVariance = 1e-10;  // Relative. Below it lies the rounding of single precision.

}  // namespace

// The last entry holds the constant per user that lists have no need for.
SideVectors::SideVectors(const ModelState& model, const Predictor& predictor, Role role, Execution& execution)
    : side(role == Role::user ? model.data->users : model.data->items),
      n_latent(predictor.factors() ? predictor.factors()->width() : 0) {
  const ScoreVectors vectors(model);
  const Index n_linear = vectors.linear_width(), any_item = predictor.n_items();
  std::vector<float> reference(n_linear);
  vectors.item_linear(predictor, any_item, nullptr, reference.data());
  values = Grid<float>(count(side.rated), n_latent + n_linear + 1);
  execution.for_each(size(), 1024, [&](Index k, int) {
    const Index row = side.rated[k];
    float *latent = values.row(k), *linear = latent + n_latent;
    if (role == Role::item) {
      if (n_latent > 0) predictor.factors()->item_vector(row, nullptr, latent);
      vectors.item_linear(predictor, row, nullptr, linear);
      linear[n_linear] = 1;
      return;
    }
    if (n_latent > 0) predictor.factors()->user_vector(row, nullptr, latent);
    vectors.user_linear(predictor, UserView{row, {}, {}}, kNaN, linear);
    linear[n_linear] =
        float(predictor.fused_mean()(row, any_item, nullptr) - dot(linear, reference.data(), n_linear));
  });
}

// Sums are taken around the first row, so that a constant column has a variance of exactly 0.
Spread spread_of(Index n, Index width, const std::function<void(Index, double*)>& write,
                 const std::function<double(Index)>& weight, Execution& execution) {
  Spread spread{std::vector<double>(width), Matrix(width, width)};
  std::vector<double> origin(width), &mean = spread.mean, &sums = spread.covariance.values;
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
      spread.covariance(a, b) = spread.covariance(a, b) / total - mean[a] * mean[b];
  }
  for (Index c = 0; c < width; ++c) mean[c] += origin[c];
  return spread;
}

// Through the correlations, so that the units of the columns do not matter.
Matrix whitening(const Spread& spread) {
  const Index width = count(spread.mean);
  std::vector<double> gain(width), values(width);
  for (Index c = 0; c < width; ++c) {
    const double variance = spread.covariance(c, c);
    gain[c] = variance > kLeastVariance * square(spread.mean[c]) ? 1 / std::sqrt(variance) : 0;
  }
  Matrix axes(width, width);
  for (Index a = 0; a < width; ++a) {
    for (Index b = 0; b < width; ++b) axes(a, b) = gain[a] * spread.covariance(a, b) * gain[b];
  }
  symmetric_eigen(axes.row(0), width, values.data());
  const auto varies = [&](double value) { return value > kLeastVariance * width; };
  Matrix white(Index(std::count_if(values.begin(), values.end(), varies)), width);
  for (Index r = 0, k = width - 1; r < white.rows; ++r, --k) {
    for (Index c = 0; c < width; ++c) white(r, c) = axes(k, c) * gain[c] / std::sqrt(values[k]);
  }
  return white;
}

// Gauss-Hermite quadrature at three points.
double mean_slope(const Predictor& predictor, double mean, double variance) {
  if (!predictor.factors()) return 0;
  const double reach = std::sqrt(std::max(3 * variance, 1e-4));
  return (predictor.factors()->link(mean + reach) - predictor.factors()->link(mean - reach)) / (2 * reach);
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
