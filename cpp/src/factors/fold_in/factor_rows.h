// The users, or the items, as a prediction sees them: the model's rows, with new and changed ones laid over.
#pragma once

#include <functional>
#include <vector>

#include "factors/prior/covariates.h"

namespace fuserec {

struct RowView {
  const float* mean;
  const float* variance;
  const double* features;
  const float* interaction_features;  // Those of its features, as covariates.
  float posterior_variance;  // What its uncertainty adds to the variance of a rating with a typical partner.
  float noise_scale;
  float tail;                               // As in FactorSide.
  bool cold;                                // Nothing is known of its ratings.
  const std::vector<EffectTable>* effects;  // Null, or as in RowState.
};

struct RowState {
  std::vector<float> mean, variance;
  float noise_scale = 1;
  float tail = 0;
  // Of a user: a table for each of the model's, which stands in for those that differ by user. Its keys are
  // those of user 0.
  std::vector<EffectTable> effects;
};

// What every prediction would otherwise work out anew, per row.
struct RowCache {
  RowCache() = default;
  RowCache(const FactorSide& side, const FeatureRows& features,
           const std::function<const float*(Index)>& variance);

  Grid<float> interaction_features;
  std::vector<float> posterior_variance;
};

class FactorRows {
 public:
  // The added rows start from their features alone.
  FactorRows(const FactorSide& side, const Side& data, const FeatureRows& added);

  const FactorSide& side() const { return side_; }
  Index degree(Index row) const { return row < data_.size ? side_.degree[row] : 0; }
  RowView operator[](Index row) const;
  SparseRow sparse_features(Index row) const {
    return row < data_.size ? row_of(data_.features.sparse, row) : row_of(added_.sparse, row - data_.size);
  }

  // Once only. `rows` rise.
  void replace(std::vector<Index> rows, std::vector<RowState> states);

 private:
  const FactorSide& side_;
  const Side& data_;
  const FeatureRows& added_;
  Grid<float> added_mean_;
  std::vector<float> added_tail_;
  std::vector<const float*> added_variance_;
  const RowCache& cache_;
  RowCache added_cache_;
  std::vector<Index> replaced_;
  std::vector<RowState> replacements_;
};

}  // namespace fuserec
