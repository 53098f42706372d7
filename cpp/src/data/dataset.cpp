#include "data/dataset.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "data/events.h"
#include "data/ratings.h"
#include "data/repeats.h"
#include "data/shape.h"
#include "support/require.h"
#include "support/sample.h"

namespace fuserec {
namespace {

constexpr int kRatingsPerLevel = 3;  // On a discrete scale, values recur at least this often.
constexpr int kMostRungs = 11;
constexpr int kMostLevels = 2'500;  // A slider from -10 to 10 in hundredths is a scale too.

bool on_discrete_scale(const std::vector<double>& values) {
  // A sample is enough: continuous values hardly ever recur in it.
  const std::vector<Index> sample = sample_positions(count(values), 4 * kRatingsPerLevel * kMostLevels);
  std::vector<double> levels;
  for (const Index r : sample) {
    const auto place = std::lower_bound(levels.begin(), levels.end(), values[r]);
    if (place != levels.end() && *place == values[r]) continue;
    if (count(levels) == kMostLevels) return false;
    levels.insert(place, values[r]);
  }
  if (kRatingsPerLevel * levels.size() <= sample.size()) return true;
  // Too few ratings to recur: they count as discrete if they sit on a short, even ladder.
  double rung = kInfinity;
  for (Index k = 1; k < count(levels); ++k) rung = std::min(rung, levels[k] - levels[k - 1]);
  return std::all_of(levels.begin(), levels.end(), [&](double level) {
    const double steps = (level - levels.front()) / rung;
    return steps < kMostRungs && std::abs(steps - std::round(steps)) < 1e-6;
  });
}

void standardize_ratings(Dataset& data) {
  std::vector<double>& values = data.ratings.value;
  const double offset = sum_of(data.size(), [&](Index r) { return values[r] - data.lowest; });
  data.centre = data.lowest + offset / data.size();
  const double squares = sum_of(data.size(), [&](Index r) { return square(values[r] - data.centre); });
  data.scale = squares > 0 ? std::sqrt(squares / data.size()) : 1;
  const double centre = data.centre, scale = data.scale;
  for (double& value : values) value = (value - centre) / scale;
}

void measure_scale(Dataset& data, bool standardize) {
  std::tie(data.lowest, data.highest) = range_of(data.ratings.value);
  data.discrete = on_discrete_scale(data.ratings.value);
  if (standardize) standardize_ratings(data);
}

void add_sparse_features(const SparseFeatures& given, Side& side, const char* name) {
  check_sparse_features(given.values, side.size, given.values.cols, name);
  if (given.values.rows == 0 || given.values.cols == 0) return;
  side.features.sparse = given.values;
  side.sparse_group_end = given.group_end.empty() ? std::vector<Index>{given.values.cols} : given.group_end;
  check_sparse_groups(side.sparse_group_end, given.values.cols, name);
}

}  // namespace

Dataset::Dataset(const Data& data) {
  require(!data.ratings.user.empty() || !data.events.user.empty(), "there are no ratings and no events");
  users.size = side_size(std::max(data.n_users, data.user_sparse.values.rows), data.ratings.user,
                         data.events.user, data.user_features, "user");
  items.size = side_size(std::max({data.n_items, data.item_words.rows, data.item_sparse.values.rows}),
                         data.ratings.item, data.events.item, data.item_features, "item");
  check_ratings(data.ratings, users.size, items.size);
  check_events(data.events, users.size, items.size);
  check_words(data.item_words, items.size, data.item_words.cols);
  context_levels = count_levels(data.ratings.context);
  check_coefficient_count(users.size, data.user_features.cols, items.size, data.item_features.cols,
                          context_levels);

  ratings = take_rows(data.ratings, rows_that_count(data.ratings));
  events = in_canonical_order(data.events);
  item_words = data.item_words;
  cut_into_blocks(*this);
  if (size() > 0) measure_scale(*this, data.standardize);
  index();

  std::vector<Index> all_items(size() > 0 ? 0 : items.size);
  std::iota(all_items.begin(), all_items.end(), 0);
  users.scaling = FeatureScaling(data.user_features, users.rated, data.standardize, data.standardize);
  items.scaling =
      FeatureScaling(data.item_features, size() > 0 ? items.rated : all_items, data.standardize, true);
  users.features = users.scaling.apply(data.user_features, users.size, "user");
  items.features = items.scaling.apply(data.item_features, items.size, "item");
  add_sparse_features(data.user_sparse, users, "user");
  add_sparse_features(data.item_sparse, items, "item");
}

void Dataset::index() {
  mean_value = std::accumulate(ratings.value.begin(), ratings.value.end(), 0.0) / std::max(size(), 1);
  typical_count = typical_count_of(events);
  users.ratings = Buckets::of_sorted(users.size, ratings.user);
  items.ratings = Buckets(items.size, size(), [&](Index r) { return ratings.item[r]; });
  for (Side* side : {&users, &items}) {
    side->rated.clear();
    for (Index row = 0; row < side->size; ++row) {
      if (side->ratings.size(row) > 0) side->rated.push_back(row);
    }
  }
}

void Dataset::restore_units(std::vector<double>& values) const {
  if (centre == 0 && scale == 1) return;
  // Undoing the standardisation leaves 3.0000000000000004 for 3, so the last digits are rounded off.
  const double largest = std::max({std::abs(lowest), std::abs(highest), 1e-100});
  const double unit = std::pow(10.0, 13 - std::ceil(std::log10(largest)));
  for (double& value : values) value = std::round((centre + scale * value) * unit) / unit;
}

Ratings Dataset::ratings_as_given() const {
  Ratings given = ratings;
  restore_units(given.value);
  return given;
}

void require_ratings(const Dataset& data, const char* what) {
  require(data.size() > 0, what, " needs ratings, but this model was fitted on events alone");
}

}  // namespace fuserec
