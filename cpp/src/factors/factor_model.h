// What the factor stage learns. docs/factors.md has the model in full.
//
//   latent_ij = a_i + b_j + u_i'v_j + beta_i'y_j + alpha_j'x_i + effects of context + noise
//
// A user's vector is [a, u, beta] and an item's [b, v, alpha]. Their "interaction features" x and y are
// feature columns.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "fuserec/data.h"
#include "support/lazy.h"

namespace fuserec {

struct RowCache;

// Users or items. Unless noted, a grid has a column, and a vector an entry, per entry of a row's vector.
struct FactorSide {
  std::vector<Index>
      interaction_features;  // The features, counted without the constant, that the other side weighs.
  // Per feature: covariate = (value - centre) * gain.
  std::vector<double> feature_centre;
  std::vector<double> feature_gain;

  // Per row.
  Grid<float> mean;
  Grid<float> variance;
  Grid<float> embedding;           // A user's times an item's reconstructs whether the pair is rated.
  std::vector<float> noise_scale;  // Multiplies the noise variance.
  std::vector<Index> degree;       // The number of distinct pairs.

  // The prior of a row with ratings, regressed on [1, features, log degree, embedding].
  Index least_degree = 1;
  std::vector<float> history_centre;  // Per covariate after the features, as feature_centre.
  std::vector<float> history_gain;
  Grid<float> weights;
  std::vector<float> prior_variance;

  // The prior of a row without ratings, regressed on [1, features], and of one without features either.
  Grid<float> cold_weights;
  std::vector<float> cold_variance;
  std::vector<float> unknown_mean;
  std::vector<float> unknown_variance;
  std::vector<float> cold_shift;  // Added to either mean: people rate what they expect to like.

  // What sparse features add to the two priors, with a row per feature. Each may be empty.
  Grid<float> sparse_weights;
  Grid<float> cold_sparse_weights;
  std::vector<float> cold_sparse_variance;  // Of a row without ratings that has any.

  // A pair's latent value gains the product of the two rows' tail values (factors/prior/long_tail.h). This is
  // empty, or has one per row. An added row has the regression on [1, features], or else the last value.
  std::vector<float> tail;
  Grid<float> tail_weights;
  float unknown_tail = 0;

  std::vector<float> design_square;  // The mean square of what each entry is multiplied by.

  Lazy<RowCache> row_cache;  // Derived for the first prediction.
};

// How a latent value f becomes a rating.
struct RatingScale {
  // The stage works on (Dataset value - centre) / unit, with outliers pulled in to these bounds.
  double lowest = -std::numeric_limits<double>::max();
  double highest = std::numeric_limits<double>::max();
  double centre = 0;
  double unit = 1;
  // On a bounded scale, the response function is middle + reach tanh(rate (f - inflection)), which passes
  // through 0 with slope 1. Otherwise the rate is 0, and the response function is f itself.
  float middle = 0;
  float reach = 0;
  float rate = 0;
  float inflection = 0;
  float variance_gain = 1;  // Multiplies the variance of every rating.
  // It is also multiplied by a broken line over the rating's mean, through these points. There may be none.
  std::vector<float> gain_at, gains;
  double bias = 0;  // Is added to its mean.
};

// A random effect per cell, where a cell is a combination of a user, an item and a context level.
struct EffectTable {
  Index by_user = 0;  // 0 or 1: whether cells differ by user.
  Index by_item = 0;
  Index column = -1;  // The context column by whose level they differ, if any.
  float prior_variance = 0;
  std::vector<std::int64_t> keys;  // Rising.
  std::vector<float> mean;
  std::vector<float> variance;  // For a pair, that of its whole latent value.
};

// How the sweeps went. A loss is minus the leave-one-out log-likelihood per rating.
struct Convergence {
  std::vector<double> losses;  // After each sweep.
  double loss = 0;             // Of the result.
  double last_change = 0;      // Per sweep, when they stopped.
  bool converged = true;
};

struct FactorModel {
  int rank = 0;
  FactorSide users;
  FactorSide items;
  RatingScale scale;
  float noise = 1;  // Latent noise variance = noise * the user's scale * the item's.
  // A row's entries err in ways that partly cancel. The stored variances are scaled by this to make up for
  // their missing covariances.
  float variance_share = 1;
  float cold_overlap = 0;  // What the two sides' cold shifts count twice, if neither row has ratings.
  // Whether history changes a known user's variances in proportion. Models of format 1 replace them.
  bool anchors_variance = false;
  // Empty, or what multiplies a rating's variance in place of the scale's gains if the user, the item or both
  // have no ratings.
  std::vector<float> cold_gains;
  std::vector<EffectTable> effects;

  // Per rating of the Dataset, in its order and units: the leave-one-out residual, and its standard
  // deviation.
  std::vector<float> residual;
  std::vector<float> sd;

  Convergence convergence;
};

}  // namespace fuserec
