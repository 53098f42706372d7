// What the factor stage learns. docs/factors.md has the model in full.
//
//   latent_ij = a_i + b_j + u_i'v_j + beta_i'y_j + alpha_j'x_i + effects of context + noise
//
// A user's vector is [a, u, beta] and an item's [b, v, alpha]. Their "traits" x and y are feature columns.
#pragma once

#include <cstdint>
#include <vector>

#include "fuserec/data.h"

namespace fuserec {

// Users or items. Every grid but the embedding has a column per entry of a row's vector.
struct FactorSide {
  std::vector<Index> traits;          // The columns of this side's FeatureRows that the other side weighs.
  std::vector<float> feature_centre;  // Per column of FeatureRows: covariate = (value - centre) * gain.
  std::vector<float> feature_gain;

  // Per row.
  Grid<float> mean;
  Grid<float> variance;
  std::vector<float> noise_scale;  // Multiplies the noise variance.
  Grid<float> embedding;           // A user's times an item's reconstructs whether the pair is rated.

  // The prior of a row with ratings, regressed on [1, features, log count, embedding].
  std::vector<float> history_centre;  // Of the log count and the embedding, as feature_centre.
  std::vector<float> history_gain;
  Grid<float> weights;
  Grid<float> weight_prior;  // The prior variance of each weight.
  std::vector<float> prior_variance;

  // The prior of a row without ratings, regressed on [1, features]. Without features it is the first row of
  // the weights, with the wider variance.
  Grid<float> cold_weights;
  std::vector<float> cold_variance;
  std::vector<float> unknown_variance;
};

// How a latent value becomes a rating.
struct RatingScale {
  double centre = 0;  // The stage works on (Dataset value - centre) / unit.
  double unit = 1;
  // If the ratings take few values, level k is given when the latent value lies between cuts k - 1 and k.
  // Otherwise both are empty, and the rating is the latent value.
  std::vector<float> levels;
  std::vector<float> cuts;
};

// A random effect per cell, where a cell is a combination of a user, an item and a context level.
struct EffectTable {
  Index by_user = 0;  // 0 or 1: whether cells differ by user.
  Index by_item = 0;
  Index column = -1;  // The context column by whose level they differ, if any.
  float prior_variance = 0;
  std::vector<std::int64_t> keys;  // Rising.
  std::vector<float> mean;
  std::vector<float> variance;
};

struct FactorModel {
  int rank = 0;
  FactorSide users;
  FactorSide items;
  std::vector<float> singular_values;  // Of the embedding.
  RatingScale scale;
  float noise = 1;             // Latent noise variance = noise * the user's scale * the item's.
  float typical_variance = 1;  // Of a latent value around its prediction.
  std::vector<EffectTable> effects;

  // Per rating of the Dataset, in its order and units: the leave-one-out residual, and its standard
  // deviation.
  std::vector<float> residual;
  std::vector<float> sd;
};

}  // namespace fuserec
