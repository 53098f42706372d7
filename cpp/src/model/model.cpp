// What a Model tells about itself.
#include "fuserec/model.h"

#include <cmath>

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

}  // namespace

void ModelState::index() {
  links = ItemLinks(fused.precision, new_item_precision);
  populations.clear();
  for (Index term = 0; term < std::min(count(fused.coefficients), kFirstLevelTerm); ++term) {
    populations.emplace_back(owners(term), fused.coefficients[term]);
  }
}

Index Model::n_users() const { return state_->data->users.size; }
Index Model::n_items() const { return state_->data->items.size; }
const Summary& Model::summary() const { return state_->summary; }
std::vector<Index> Model::user_rating_counts() const { return rating_counts(state_->data->users); }
std::vector<Index> Model::item_rating_counts() const { return rating_counts(state_->data->items); }

Ratings Model::ratings() const {
  const Dataset& data = *state_->data;
  Ratings ratings = data.ratings;
  if (data.centre == 0 && data.scale == 1) return ratings;
  // Undoing the standardisation leaves 3.0000000000000004 for 3, so the last digits are rounded off.
  const double size = std::max({std::abs(data.lowest), std::abs(data.highest), 1e-100});
  const double unit = std::pow(10.0, 13 - std::ceil(std::log10(size)));
  for (double& value : ratings.value) value = std::round((data.centre + data.scale * value) * unit) / unit;
  return ratings;
}

Inputs Model::inputs() const {
  const Dataset& data = *state_->data;
  return {count(data.users.scaling.centre), count(data.items.scaling.centre), !data.ratings.time.empty(),
          data.context_levels};
}

Matrix Model::user_coefficients() const {
  const Dataset& data = *state_->data;
  return in_given_units(state_->fused.coefficients[kUserTerm], data.items.scaling, data.scale,
                        state_->factors ? 0 : data.centre);
}

Matrix Model::item_coefficients() const {
  const Dataset& data = *state_->data;
  return in_given_units(state_->fused.coefficients[kItemTerm], data.users.scaling, data.scale, 0);
}

UserPrecision Model::user_precision(Index user) const {
  require(user >= 0 && user < n_users(), "user index ", user, " is out of range");
  const Dataset& data = *state_->data;
  const Index first = data.users.ratings.start[user], end = data.users.ratings.start[user + 1];
  const Index* item = data.ratings.item.data();
  UserPrecision precision;
  precision.items.assign(item + first, item + end);
  const auto sd = [&](Index r) { return data.scale * (state_->factors ? state_->factors->sd[r] : 1); };
  const auto add = [&](Index a, Index b, double shared) {
    const double value = state_->fused.precision.value(a, b, shared);
    if (value == 0) return;
    precision.row.push_back(a - first);
    precision.column.push_back(b - first);
    precision.value.push_back(value / (sd(a) * sd(b)));
  };
  for (Index a = first; a < end; ++a) {
    const Index block_end = *std::upper_bound(data.block_start.begin(), data.block_start.end(), a);
    add(a, a, state_->links.diagonal(item[a]));
    state_->links.for_links(item[a], item + a, block_end - a,
                            [&](Index k, double shared) { add(a, a + k, shared); });
  }
  return precision;
}

ItemGraph Model::item_graph() const {
  const PrecisionMatrices& precision = state_->fused.precision;
  using Entry = PrecisionMatrices::Entry;
  const auto partial_correlation = [&](const Entry& entry) {
    return -entry.shared / std::sqrt(precision.diagonal[entry.item_a] * precision.diagonal[entry.item_b]);
  };
  const auto evidence = [&](const Entry& entry) {
    return square(partial_correlation(entry)) * entry.n_raters;
  };
  std::vector<Entry> entries = precision.entries;
  std::stable_sort(entries.begin(), entries.end(),
                   [&](const Entry& a, const Entry& b) { return evidence(a) > evidence(b); });
  ItemGraph graph;
  for (const Entry& entry : entries) {
    if (entry.shared == 0) continue;
    graph.item_a.push_back(entry.item_a);
    graph.item_b.push_back(entry.item_b);
    graph.partial_correlation.push_back(partial_correlation(entry));
    graph.n_users.push_back(entry.n_raters);
  }
  return graph;
}

}  // namespace fuserec
