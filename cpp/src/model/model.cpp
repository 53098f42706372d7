// What a Model tells about itself.
#include "fuserec/model.h"

#include <cmath>

#include "factors/likelihood/rating_scale.h"
#include "model/state.h"
#include "support/require.h"

namespace fuserec {
namespace {

// From coefficients on (feature - centre) / scale to coefficients on the features themselves.
Matrix in_given_units(const Matrix& standardised, const FeatureScaling& scaling, double unit, double level) {
  Matrix given(standardised.rows, standardised.cols);
  const Index first = scaling.first_feature();
  for (Index row = 0; row < given.rows; ++row) {
    if (first > 0) given(row, 0) = level + unit * standardised(row, 0);
    for (Index c = first; c < given.cols; ++c) {
      given(row, c) = unit * standardised(row, c) / scaling.scale[c - first];
      if (first > 0) given(row, 0) -= given(row, c) * scaling.centre[c - first];
    }
  }
  return given;
}

std::vector<Index> rating_counts(const Side& side) {
  std::vector<Index> counts(side.size);
  for (Index row = 0; row < side.size; ++row) counts[row] = side.ratings.size(row);
  return counts;
}

std::vector<Index> occurrences(const std::vector<Index>& rows, Index size) {
  std::vector<Index> counts(size);
  for (const Index row : rows) ++counts[row];
  return counts;
}

}  // namespace

double ModelState::left_out_mean(Index r) const {
  return soft_limits(without_outlier(factors->scale, data->ratings.value[r]) - factors->residual[r]);
}

Index Model::n_users() const { return state_->data->users.size; }
Index Model::n_items() const { return state_->data->items.size; }
const Summary& Model::summary() const { return state_->summary; }
std::vector<Index> Model::user_rating_counts() const { return rating_counts(state_->data->users); }
std::vector<Index> Model::item_rating_counts() const { return rating_counts(state_->data->items); }

Events Model::events() const { return state_->data->events; }
std::vector<Index> Model::user_event_counts() const {
  return occurrences(state_->data->events.user, n_users());
}
std::vector<Index> Model::item_event_counts() const {
  return occurrences(state_->data->events.item, n_items());
}

Ratings Model::ratings() const { return state_->data->ratings_as_given(); }

Predictions Model::leave_one_out() const {
  if (!state_->factors) return {};
  const Dataset& data = *state_->data;
  Predictions left_out;
  for (Index r = 0; r < data.size(); ++r) {
    const double mean = data.centre + data.scale * state_->left_out_mean(r);
    left_out.mean.push_back(std::clamp(mean, state_->lowest, state_->highest));
    left_out.std.push_back(data.scale * state_->std_scale * state_->factors->sd[r]);
  }
  return left_out;
}

Inputs Model::inputs() const {
  const Dataset& data = *state_->data;
  return {count(data.users.scaling.centre),
          count(data.items.scaling.centre),
          data.timed(),
          data.context_levels,
          data.size() > 0,
          data.item_words.cols};
}

Matrix Model::user_coefficients() const {
  const Dataset& data = *state_->data;
  if (!state_->fused) return Matrix(data.users.size, data.items.scaling.width());
  return in_given_units(state_->fused->coefficients[kUserTerm], data.items.scaling, data.scale,
                        state_->factors ? 0 : data.centre);
}

Matrix Model::item_coefficients() const {
  const Dataset& data = *state_->data;
  if (!state_->fused) return Matrix(data.items.size, data.users.scaling.width());
  return in_given_units(state_->fused->coefficients[kItemTerm], data.users.scaling, data.scale, 0);
}

UserPrecision Model::user_precision(Index user) const {
  require_ratings(*state_->data, "a precision matrix");
  require(user >= 0 && user < n_users(), "user index ", user, " is out of range");
  const Dataset& data = *state_->data;
  const Index first = data.users.ratings.start[user], end = data.users.ratings.start[user + 1];
  const Index* item = data.ratings.item.data();
  UserPrecision precision;
  precision.items.assign(item + first, item + end);
  const auto sd = [&](Index r) { return data.scale * (state_->factors ? state_->factors->sd[r] : 1); };
  const auto add = [&](Index a, Index b, double shared) {
    const double value = state_->errors.precision.value(a, b, shared);
    if (value == 0) return;
    precision.row.push_back(a - first);
    precision.column.push_back(b - first);
    precision.value.push_back(value / (sd(a) * sd(b)));
  };
  for (Index a = first; a < end; ++a) {
    const Index block_end = *std::upper_bound(data.block_start.begin(), data.block_start.end(), a);
    add(a, a, state_->errors.links.diagonal(item[a]));
    state_->errors.links.for_links(item[a], item + a, block_end - a,
                                   [&](Index k, double shared) { add(a, a + k, shared); });
  }
  return precision;
}

}  // namespace fuserec
