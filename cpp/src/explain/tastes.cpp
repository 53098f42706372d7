// Model::tastes. With u and v the centred vectors of a row and a partner, the taste is u'v. Let C be the
// partners' covariance and W its whitening: then u'v = (W C u)'(W v), and W v has unit covariance, so
// distances between the W C u are those between tastes. Both are then turned to the principal axes of the W C
// u.
//
// The response function is taken as straight. Its bend makes a generous user's predictions flat, which is no
// taste.
#include "explain/side_vectors.h"
#include "linalg/dense.h"

namespace fuserec {
namespace {

constexpr Index kMostAxes = 32;
constexpr double kLeastShare = 1e-9;  // Of the variance of the partners' levels and of the first axis.

Covariance covariance_of(const SideVectors& vectors, bool by_ratings, Execution& execution) {
  return fuserec::covariance_of(
      vectors.size(), vectors.width(),
      [&](Index k, double* out) { std::copy_n(vectors.values.row(k), vectors.width(), out); },
      [&](Index k) { return by_ratings ? vectors.side.ratings.size(vectors.side.rated[k]) : 1; }, execution);
}

// Over all pairs.
double response_slope(const Predictor& predictor, const Covariance& u, const Covariance& v, Index n_latent) {
  double variance = 0;
  for (Index a = 0; a < n_latent; ++a) {
    for (Index b = 0; b < n_latent; ++b) {
      variance += u.covariance(a, b) * (v.covariance(a, b) + v.mean[a] * v.mean[b]) +
                  v.covariance(a, b) * u.mean[a] * u.mean[b];
    }
  }
  return mean_slope(predictor, dot(u.mean.data(), v.mean.data(), n_latent), variance);
}

// Rows of unit length, by falling variance.
Matrix leading_axes(Matrix covariance, double level_variance) {
  const Index n = covariance.rows;
  std::vector<double> values(n);
  symmetric_eigen(covariance.row(0), n, values.data());
  Index kept = 0;
  while (kept < std::min(n, kMostAxes) &&
         values[n - 1 - kept] > kLeastShare * (level_variance + values.back()))
    ++kept;
  Matrix axes(kept, n);
  for (Index k = 0; k < kept; ++k) std::copy_n(covariance.row(n - 1 - k), n, axes.row(k));
  return axes;
}

// Row by row, so that equal vectors get exactly equal coordinates.
Matrix project(const SideVectors& vectors, const Covariance& moments, const Matrix& map, double unit,
               Execution& execution) {
  Matrix out(vectors.side.size, map.rows);
  execution.for_chunks(vectors.size(), 1024, [&](Offset begin, Offset end, int) {
    std::vector<double> centred(map.cols);
    for (Index k = Index(begin); k < end; ++k) {
      for (Index c = 0; c < map.cols; ++c) centred[c] = vectors.values(k, c) - moments.mean[c];
      for (Index r = 0; r < map.rows; ++r)
        out(vectors.side.rated[k], r) = unit * dot(map.row(r), centred.data(), map.cols);
    }
  });
  return out;
}

}  // namespace

Tastes Model::tastes(Role role, const Runtime& runtime) const {
  Execution execution(runtime);
  const Predictor predictor(*state_, {}, execution);
  const SideVectors own(*state_, predictor, role, execution),
      partners(*state_, predictor, opposite(role), execution);
  const Covariance u = covariance_of(own, false, execution), v = covariance_of(partners, true, execution);

  const Matrix white = whitening(v);
  Matrix map = product(white, v.covariance);
  const double slope = response_slope(predictor, u, v, own.n_latent);
  double level_variance = 0;
  for (Index r = 0; r < map.rows; ++r) {
    for (Index c = 0; c < own.n_latent; ++c) map(r, c) *= slope;
    level_variance += square(dot(map.row(r), u.mean.data(), map.cols));
  }
  const Matrix axes = leading_axes(product(product(map, u.covariance), transposed(map)), level_variance);
  return {project(own, u, product(axes, map), state_->data->scale, execution),
          project(partners, v, product(axes, white), 1, execution)};
}

}  // namespace fuserec
