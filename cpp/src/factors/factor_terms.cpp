// The terms add up on the latent scale. Each is turned into units of the rating by the slope of the response
// function's chord, from the average pair to this one, so they add up there too.
#include <cmath>

#include "factors/factor_predictor.h"

namespace fuserec {
namespace {

// Per column of the other side's FeatureRows.
std::vector<double> preferences(const RowView& row, const FactorSide& other_side, const RowView& other,
                                const Side& other_data, Index rank) {
  std::vector<double> terms(other_data.features.values.cols);
  for (Index k = 0; k < count(other_side.interaction_features); ++k) {
    const Index column = other_side.interaction_features[k];
    terms[other_data.scaling.first_feature() + column] =
        row.mean[1 + rank + k] * other.interaction_features[k];
  }
  return terms;
}

}  // namespace

FactorTerms FactorPredictor::terms(Index user, Index item, const Index* context) const {
  const RowView u = users_[user], v = items_[item];
  const std::vector<float>&average_user = model_.users.unknown_mean,
        &average_item = model_.items.unknown_mean;
  FactorTerms terms;
  double level = double(average_user[0]) + average_item[0];
  terms.user_offset = u.mean[0] - average_user[0];
  terms.item_offset = v.mean[0] - average_item[0] + u.tail * v.tail;
  for (Index t = 1; t <= model_.rank; ++t) {
    const double user_part = u.mean[t] - average_user[t], item_part = v.mean[t] - average_item[t];
    level += average_user[t] * average_item[t];
    terms.user_offset += user_part * average_item[t];
    terms.item_offset += item_part * average_user[t];
    terms.taste += user_part * item_part;
  }
  terms.item_features = preferences(u, model_.items, v, data_.items, model_.rank);
  terms.user_features = preferences(v, model_.users, u, data_.users, model_.rank);
  terms.context.resize(data_.context_levels.size());
  for (Index k = 0; k < count(model_.effects); ++k) {
    const EffectTable& table = model_.effects[k];
    (is_per_pair(table) ? terms.same_pair : terms.context[table.column]) +=
        effect(k, user, item, u, context).mean;
  }

  constexpr double kShortestChord = 0.05;  // Below it, rounding would show in the slope.
  const double value = latent(user, item, u, v, context).mean;
  const double chord = std::abs(value - level) > kShortestChord ? value - level : kShortestChord;
  const double slope = (response(level + chord, u, v) - response(level, u, v)) / chord;
  terms.level = response(level - model_.scale.inflection);
  double others = terms.level;
  for (double* term : {&terms.item_offset, &terms.taste, &terms.same_pair}) others += * term *= slope;
  for (std::vector<double>* group : {&terms.item_features, &terms.user_features, &terms.context}) {
    for (double& term : *group) others += term *= slope;
  }
  // The user's offset takes in the little by which the sharpness moves the level.
  terms.user_offset = response(value, u, v) - others;
  return terms;
}

}  // namespace fuserec
