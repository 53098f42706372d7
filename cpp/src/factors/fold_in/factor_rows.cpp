#include "factors/fold_in/factor_rows.h"

#include <algorithm>

#include "factors/prior/long_tail.h"

namespace fuserec {
namespace {

float typical_variance(const FactorSide& side, const float* variance) {
  return dot(variance, side.design_square.data(), side.mean.cols);
}

}  // namespace

RowCache::RowCache(const FactorSide& side, const FeatureRows& features,
                   const std::function<const float*(Index)>& variance)
    : interaction_features(features.values.rows, count(side.interaction_features)) {
  for (Index row = 0; row < interaction_features.rows; ++row) {
    for (Index k = 0; k < interaction_features.cols; ++k)
      interaction_features(row, k) =
          feature_covariate(side, features_of(features, side, row), side.interaction_features[k]);
    posterior_variance.push_back(typical_variance(side, variance(row)));
  }
}

FactorRows::FactorRows(const FactorSide& side, const Side& data, const FeatureRows& added)
    : side_(side),
      data_(data),
      added_(added),
      added_mean_(added.values.rows, side.mean.cols),
      cache_(side.row_cache.get(side, data.features, [&](Index row) { return side.variance.row(row); })) {
  for (Index row = 0; row < added_mean_.rows; ++row) {
    added_variance_.push_back(cold_prior(side, added, row, added_mean_.row(row)).data());
    added_tail_.push_back(cold_tail(side, added, row));
  }
  added_cache_ = RowCache(side, added, [&](Index row) { return added_variance_[row]; });
}

RowView FactorRows::operator[](Index row) const {
  const Index added = row - data_.size;
  const RowView view = added < 0 ? RowView{side_.mean.row(row),
                                           side_.variance.row(row),

                                           features_of(data_.features, side_, row),
                                           cache_.interaction_features.row(row),
                                           cache_.posterior_variance[row],
                                           side_.noise_scale[row],
                                           side_.tail.empty() ? 0 : side_.tail[row],
                                           side_.degree[row] == 0,
                                           nullptr}
                                 : RowView{added_mean_.row(added),
                                           added_variance_[added],

                                           features_of(added_, side_, added),
                                           added_cache_.interaction_features.row(added),
                                           added_cache_.posterior_variance[added],
                                           1,
                                           added_tail_[added],
                                           true,
                                           nullptr};
  const auto found = std::lower_bound(replaced_.begin(), replaced_.end(), row);
  if (found == replaced_.end() || *found != row) return view;
  const RowState& state = replacements_[found - replaced_.begin()];
  return {state.mean.data(),
          state.variance.data(),

          view.features,
          view.interaction_features,
          typical_variance(side_, state.variance.data()),
          state.noise_scale,
          state.tail,
          false,
          &state.effects};
}

void FactorRows::replace(std::vector<Index> rows, std::vector<RowState> states) {
  replaced_ = std::move(rows);
  replacements_ = std::move(states);
}

}  // namespace fuserec
