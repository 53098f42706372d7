#include "factors/factor_rows.h"

#include <algorithm>

namespace fuserec {

FactorRows::FactorRows(const FactorSide& side, const Side& data, const FeatureRows& added)
    : side_(side),
      data_(data),
      added_(added),
      added_mean_(added.values.rows, side.mean.cols),
      no_embedding_(side.embedding.cols) {
  for (Index row = 0; row < added_mean_.rows; ++row) {
    added_variance_.push_back(cold_prior(side, added, row, added_mean_.row(row)).data());
  }
}

RowView FactorRows::operator[](Index row) const {
  const Index added = row - data_.size;
  const double* features =
      added < 0 ? features_of(data_.features, side_, row) : features_of(added_, side_, added);
  const auto found = std::lower_bound(replaced_.begin(), replaced_.end(), row);
  if (found != replaced_.end() && *found == row) {
    const RowState& state = replacements_[found - replaced_.begin()];
    return {state.mean.data(), state.variance.data(), state.embedding.data(),
            features,          state.noise_scale,     false,
            &state.effects};
  }
  if (added >= 0)
    return {added_mean_.row(added), added_variance_[added], no_embedding_.data(), features, 1, true, nullptr};
  return {side_.mean.row(row),
          side_.variance.row(row),
          side_.embedding.row(row),
          features,
          side_.noise_scale[row],
          side_.degree[row] == 0,
          nullptr};
}

void FactorRows::replace(std::vector<Index> rows, std::vector<RowState> states) {
  replaced_ = std::move(rows);
  replacements_ = std::move(states);
}

}  // namespace fuserec
