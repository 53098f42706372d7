// Model::feature_effects and Model::features. One regression of the partners' vectors on their features
// serves every row, as its predictions are linear in those vectors once the response function is replaced by
// its slope there.
#include "explain/side_vectors.h"

namespace fuserec {
namespace {

// Features that are this nearly the same share their effect, rather than get huge opposite ones.
constexpr double kCollinear = 1e-3;

template <class T>
std::vector<T> slice(const std::vector<T>& values, Index first, Index n) {
  return {values.begin() + first, values.begin() + first + n};
}

Matrix block(const Matrix& matrix, Index first_row, Index rows, Index first_column, Index cols) {
  Matrix out(rows, cols);
  for (Index r = 0; r < rows; ++r) std::copy_n(matrix.row(first_row + r) + first_column, cols, out.row(r));
  return out;
}

}  // namespace

Matrix Model::feature_effects(Role role, const Runtime& runtime) const {
  Execution execution(runtime);
  const Predictor predictor(*state_, {}, execution);
  const SideVectors own(*state_, predictor, role, execution),
      partners(*state_, predictor, opposite(role), execution);
  const FeatureScaling& scaling = partners.side.scaling;
  const Index width = own.width(), n_latent = own.n_latent, n_features = count(scaling.scale);

  const auto vector_and_features = [&](Index k, double* out) {
    std::copy_n(partners.side.features.values.row(partners.side.rated[k]) + scaling.first_feature(),
                n_features, std::copy_n(partners.values.row(k), width, out));
  };
  const Covariance joint = covariance_of(
      partners.size(), width + n_features, vector_and_features, [](Index) { return 1; }, execution);
  const Matrix white = whitening(
      {slice(joint.mean, width, n_features), block(joint.covariance, width, n_features, width, n_features)},
      kCollinear);
  const Matrix slopes =
      product(transposed(white), product(white, block(joint.covariance, width, n_features, 0, width)));

  Matrix effects(own.side.size, n_features, kNaN);
  execution.for_each(own.size(), 256, [&](Index k, int) {
    std::vector<double> u(own.values.row(k), own.values.row(k) + width);
    double variance = 0;
    for (Index c = 0; c < n_latent; ++c) variance += u[c] * dot(joint.covariance.row(c), u.data(), n_latent);
    const double slope = mean_slope(predictor, dot(u.data(), joint.mean.data(), n_latent), variance);
    for (Index c = 0; c < n_latent; ++c) u[c] *= slope;
    for (Index f = 0; f < n_features; ++f) {
      effects(own.side.rated[k], f) =
          state_->data->scale * dot(slopes.row(f), u.data(), width) / scaling.scale[f];
    }
  });
  return effects;
}

Matrix Model::features(Role role) const {
  const Side& side = role == Role::user ? state_->data->users : state_->data->items;
  const FeatureScaling& scaling = side.scaling;
  Matrix given(side.size, count(scaling.scale), kNaN);
  for (Index row = 0; row < side.size; ++row) {
    for (Index f = 0; side.features.described[row] && f < given.cols; ++f) {
      given(row, f) =
          scaling.centre[f] + scaling.scale[f] * side.features.values(row, scaling.first_feature() + f);
    }
  }
  return given;
}

}  // namespace fuserec
