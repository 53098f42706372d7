#include "data/limits.h"
#include "io/check.h"

namespace fuserec::io {
namespace {

void check_features(const FactorSide& side, const Side& data) {
  const Index n_features = count(data.scaling.centre);
  require_size(side.feature_centre, n_features, "centres of features");
  require_size(side.feature_gain, n_features, "gains of features");
  require(Offset(side.interaction_features.size()) <= n_features,
          "there are more interaction features than features");
  require_all(
      side.interaction_features, [&](Index feature) { return feature >= 0 && feature < n_features; },
      "interaction features");
}

void check_rows(const FactorSide& side, const Side& data, Index width, Index embedding_width) {
  require_shape(side.mean, data.size, width, "factors");
  require_shape(side.variance, data.size, width, "variances of factors");
  require_not_negative(side.variance.values, Offset(data.size) * width, "variances of factors");
  require_shape(side.embedding, data.size, embedding_width, "embeddings");
  require_positive(side.noise_scale, data.size, "scales of noise");
  require_size(side.degree, data.size, "degrees");
  for (Index row = 0; row < data.size; ++row) {
    const Index n = data.ratings.size(row);
    require(side.degree[row] >= std::min(n, 1) && side.degree[row] <= n, "a degree does not fit the ratings");
  }
}

void check_priors(const FactorSide& side) {
  const Index width = side.mean.cols;
  const Offset n_cold = 1 + count(side.feature_gain), n_history = Offset(1) + side.embedding.cols;
  require(side.least_degree >= 1, "the least degree is not positive");
  require_size(side.history_centre, n_history, "centres of covariates");
  require_size(side.history_gain, n_history, "gains of covariates");
  require_shape(side.weights, n_cold + n_history, width, "weights of the prior");
  require_positive(side.prior_variance, width, "prior variances");
  if (side.cold_weights.rows > 0) {
    require_shape(side.cold_weights, n_cold, width, "weights for new ids");
    require_positive(side.cold_variance, width, "variances for new ids");
  }
  require_size(side.unknown_mean, width, "means for unknown ids");
  require_positive(side.unknown_variance, width, "variances for unknown ids");
  require_size(side.cold_shift, width, "shifts for new ids");
  if (!side.tail.empty()) require_size(side.tail, side.mean.rows, "tail values");
  if (side.tail_weights.rows > 0) require_shape(side.tail_weights, n_cold, 1, "weights of the long tail");
  require_not_negative(side.design_square, width, "mean squares");
}

void check_sparse_priors(const FactorSide& side, const Side& data) {
  const Index width = side.mean.cols, n_sparse = data.features.sparse.cols;
  if (side.sparse_weights.rows > 0)
    require_shape(side.sparse_weights, n_sparse, width, "weights of sparse features");
  if (side.cold_sparse_weights.rows > 0) {
    require_shape(side.cold_sparse_weights, n_sparse, width, "weights of sparse features for new ids");
    require_positive(side.cold_sparse_variance, width, "variances for new ids with sparse features");
  }
}

void check_scale(const RatingScale& scale) {
  require(scale.lowest <= scale.highest && scale.unit > 0 && scale.reach >= 0 && scale.rate >= 0 &&
              scale.variance_gain > 0,
          "the rating scale is out of range");
  require_rising(scale.gain_at, "points of the variance's gain");
  require_positive(scale.gains, count(scale.gain_at), "gains of the variance");
}

void check_effects(const EffectTable& table, const Dataset& data) {
  const auto is_flag = [](Index value) { return value == 0 || value == 1; };
  const Index first_column = table.by_user && table.by_item ? -1 : 0;
  require(is_flag(table.by_user) && is_flag(table.by_item) && table.column >= first_column &&
              table.column < count(data.context_levels) && table.prior_variance >= 0,
          "a table of effects is out of range");
  require_rising(table.keys, "cells of effects");
  require_size(table.mean, Offset(table.keys.size()), "effects");
  require_not_negative(table.variance, Offset(table.keys.size()), "variances of effects");
}

}  // namespace

void check_factors(const FactorModel& model, const Dataset& data) {
  require(model.rank >= 0 && model.rank <= limits::kFactors, "the rank is out of range");
  check_features(model.users, data.users);
  check_features(model.items, data.items);
  const Index embedding_width = model.users.embedding.cols;
  check_rows(model.users, data.users, 1 + model.rank + count(model.items.interaction_features),
             embedding_width);
  check_rows(model.items, data.items, 1 + model.rank + count(model.users.interaction_features),
             embedding_width);
  check_priors(model.users);
  check_priors(model.items);
  check_sparse_priors(model.users, data.users);
  check_sparse_priors(model.items, data.items);
  check_scale(model.scale);
  if (!model.cold_gains.empty()) require_positive(model.cold_gains, 3, "gains for new ids");
  require(model.noise > 0 && model.variance_share > 0, "a variance of the factor stage is not positive");
  for (const EffectTable& table : model.effects) check_effects(table, data);
  require_size(model.residual, data.size(), "residuals of the factor stage");
  require_positive(model.sd, data.size(), "standard deviations of the factor stage");
}

}  // namespace fuserec::io
