// What is known of a user or an item apart from the values of its ratings.
#pragma once

#include <algorithm>
#include <vector>

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "linalg/sparse.h"
#include "support/shards.h"

namespace fuserec {

inline constexpr double kLargestCovariate = 8;  // In standard deviations: a wild feature has a bounded say.

// The features of a row, without the constant.
inline const double* features_of(const FeatureRows& rows, const FactorSide& side, Index row) {
  return rows.values.row(row) + (rows.values.cols - count(side.feature_gain));
}

inline float feature_covariate(const FactorSide& side, const double* features, Index column) {
  const double value = (features[column] - side.feature_centre[column]) * side.feature_gain[column];
  return float(std::clamp(value, -kLargestCovariate, kLargestCovariate));
}

// Sets the centre and gain of the features.
void describe_features(const Side& data, bool standardized, FactorSide& side);

// Sets the centre and gain of the log degree and the embedding. `lengths` has the relative size of its
// columns.
void describe_history(const std::vector<Index>& rated, const std::vector<float>& lengths,
                      const Shards& shards, FactorSide& side);

// [1, features].
void write_cold_covariates(const FactorSide& side, const double* features, float* out);

// [1, features, log degree, embedding].
void write_covariates(const FactorSide& side, const double* features, Index degree, const float* embedding,
                      float* out);

// [1, factors, interaction features]: what the vectors of the other side are multiplied by.
void write_design(const FactorSide& side, Index rank, const float* mean, const double* features, float* out);

// The prior mean of a row without ratings. Returns its variance.
const std::vector<float>& cold_prior(const FactorSide& side, const FeatureRows& rows, Index row, float* mean);

// The same from its dense features alone, and without the shift.
const std::vector<float>& dense_cold_prior(const FactorSide& side, const FeatureRows& rows, Index row,
                                           float* mean);

// out += features' weights. Without weights it adds nothing.
void add_sparse(const Grid<float>& weights, SparseRow features, float* out);

// out = covariates' weights.
void regress(const Grid<float>& weights, const float* covariates, float* out);

}  // namespace fuserec
