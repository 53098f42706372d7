#include "factors/prior/covariates.h"

#include <cmath>
#include <numeric>

namespace fuserec {
namespace {

constexpr float kEmbeddingPower = 0.5f;

// Before centring and scaling.
void write_history(const FactorSide& side, Index degree, const float* embedding, float* out) {
  out[0] = std::log(float(std::max(degree, side.least_degree)));
  const float scale = std::pow(float(std::max(degree, 1)), -kEmbeddingPower);
  for (Index c = 0; c < side.embedding.cols; ++c) out[1 + c] = scale * embedding[c];
}

}  // namespace

void describe_features(const Side& data, bool standardized, FactorSide& side) {
  const Index first = data.scaling.first_feature(), n = data.features.values.cols - first;
  side.feature_centre.assign(n, 0);
  side.feature_gain.assign(n, 1);
  if (!standardized) {
    const FeatureScaling scaling(data.features.values, data.rated, true, false);
    for (Index c = 0; c < n; ++c) {
      side.feature_centre[c] = scaling.centre[first + c];
      side.feature_gain[c] = 1 / scaling.scale[first + c];
    }
  }
}

void describe_history(const std::vector<Index>& rated, const std::vector<float>& lengths,
                      const Shards& shards, FactorSide& side) {
  Index least = std::numeric_limits<Index>::max();
  for (const Index row : rated) least = std::min(least, side.degree[row]);
  const std::vector<Index> least_of_shards = shards.joined<Index>({least});
  side.least_degree = *std::min_element(least_of_shards.begin(), least_of_shards.end());
  const Index n = 1 + side.embedding.cols;
  std::vector<double> mean(n), mean_square(n);
  std::vector<float> history(n);
  for (const Index row : rated) {
    write_history(side, side.degree[row], side.embedding.row(row), history.data());
    for (Index c = 0; c < n; ++c) {
      mean[c] += history[c];
      mean_square[c] += square(double(history[c]));
    }
  }
  shards.add(mean.data(), n);
  shards.add(mean_square.data(), n);
  const double n_rows = shards.total(double(rated.size()));
  double embedding_variance = 0;
  for (Index c = 0; c < n; ++c) {
    mean[c] /= n_rows;
    mean_square[c] /= n_rows;
    if (c > 0) embedding_variance += square(lengths[c - 1]) * (mean_square[c] - square(mean[c]));
  }
  side.history_centre.assign(mean.begin(), mean.end());
  side.history_gain.assign(n, 0);
  for (Index c = 0; c < n; ++c) {
    const double variance = mean_square[c] - square(mean[c]);
    if (!(variance > 1e-6 * mean_square[c])) continue;
    side.history_gain[c] =
        float(c == 0 ? 1 / std::sqrt(variance) : lengths[c - 1] / std::sqrt(embedding_variance));
  }
}

void write_cold_covariates(const FactorSide& side, const double* features, float* out) {
  out[0] = 1;
  for (Index c = 0; c < count(side.feature_gain); ++c) out[1 + c] = feature_covariate(side, features, c);
}

void write_covariates(const FactorSide& side, const double* features, Index degree, const float* embedding,
                      float* out) {
  write_cold_covariates(side, features, out);
  out += 1 + count(side.feature_gain);
  write_history(side, degree, embedding, out);
  for (Index c = 0; c < count(side.history_gain); ++c) {
    out[c] = std::clamp<float>((out[c] - side.history_centre[c]) * side.history_gain[c], -kLargestCovariate,
                               kLargestCovariate);
  }
}

void write_design(const FactorSide& side, Index rank, const float* mean, const double* features, float* out) {
  *out++ = 1;
  out = std::copy_n(mean + 1, rank, out);
  for (const Index column : side.interaction_features) *out++ = feature_covariate(side, features, column);
}

const std::vector<float>& dense_cold_prior(const FactorSide& side, const FeatureRows& rows, Index row,
                                           float* mean) {
  const bool by_features = side.cold_weights.rows > 0 && rows.described[row];
  if (by_features) {
    std::vector<float> covariates(side.cold_weights.rows);
    write_cold_covariates(side, features_of(rows, side, row), covariates.data());
    regress(side.cold_weights, covariates.data(), mean);
  } else {
    std::copy(side.unknown_mean.begin(), side.unknown_mean.end(), mean);
  }
  return by_features ? side.cold_variance : side.unknown_variance;
}

const std::vector<float>& cold_prior(const FactorSide& side, const FeatureRows& rows, Index row,
                                     float* mean) {
  const std::vector<float>& variance = dense_cold_prior(side, rows, row, mean);
  const SparseRow sparse = row_of(rows.sparse, row);
  add_sparse(side.cold_sparse_weights, sparse, mean);
  std::transform(side.cold_shift.begin(), side.cold_shift.end(), mean, mean, std::plus<>());
  return sparse.size > 0 && side.cold_sparse_weights.rows > 0 ? side.cold_sparse_variance : variance;
}

void add_sparse(const Grid<float>& weights, SparseRow features, float* out) {
  for (Index k = 0; k < features.size && weights.rows > 0; ++k) {
    for (Index t = 0; t < weights.cols; ++t) out[t] += features.value[k] * weights(features.column[k], t);
  }
}

void regress(const Grid<float>& weights, const float* covariates, float* out) {
  std::fill_n(out, weights.cols, 0.0f);
  for (Index c = 0; c < weights.rows; ++c) {
    for (Index t = 0; t < weights.cols; ++t) out[t] += covariates[c] * weights(c, t);
  }
}

}  // namespace fuserec
