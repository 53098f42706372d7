#include <numeric>

#include "data/events.h"
#include "data/limits.h"
#include "data/ratings.h"
#include "io/check.h"

namespace fuserec::io {
namespace {

void check_side(const Side& side) {
  const FeatureScaling& scaling = side.scaling;
  const Offset n_features = Offset(scaling.centre.size());
  require(side.size >= 1 && side.size <= limits::kIds, "the number of users or items is out of range");
  require(n_features <= limits::kFeatures, "there are more features than the limit of ", limits::kFeatures);
  require_size(scaling.mean, n_features, "means of features");
  require_positive(scaling.scale, n_features, "scales of features");
  require_shape(side.features.values, side.size, scaling.width(), "features");
  require_size(side.features.described, side.size, "flags of features");
  require_all(side.features.described, [](std::uint8_t flag) { return flag <= 1; }, "flags of features");
  check_sparse_features(side.features.sparse, side.size, side.features.sparse.cols, "user or item");
  check_sparse_groups(side.sparse_group_end, side.features.sparse.cols, "user or item");
}

void check_context(const Dataset& data) {
  const std::vector<Index>& levels = data.context_levels;
  const Offset n_columns = Offset(levels.size());
  require_not_negative(levels, n_columns, "counts of context levels");
  require(n_columns <= limits::kContextColumns &&
              std::accumulate(levels.begin(), levels.end(), Offset(0)) <= limits::kContextLevels,
          "there are more context columns or levels than the limit");
  const Grid<Index>& context = data.ratings.context;
  require_shape(context, n_columns > 0 ? data.size() : 0, n_columns, "contexts");
  require(n_columns > 0 || !data.blocks_follow_context, "the blocks follow a context that is not there");
  for (Index r = 0; r < context.rows; ++r) {
    for (Index c = 0; c < context.cols; ++c) require(context(r, c) < levels[c], "a context is out of range");
  }
}

void check_blocks(const Dataset& data) {
  const std::vector<Index>&start = data.block_start, &user = data.ratings.user, &item = data.ratings.item;
  require(!start.empty() && start.front() == 0 && start.back() == data.size(),
          "the blocks do not cover the ratings");
  require_rising(start, "blocks");
  bool sorted = std::is_sorted(user.begin(), user.end());
  for (Index block = 0; block < data.n_blocks(); ++block) {
    for (Index r = start[block] + 1; r < start[block + 1]; ++r) {
      sorted &= user[r] == user[r - 1] && item[r] > item[r - 1];
    }
  }
  require(sorted, "the ratings are out of order");
}

// The shapes are those of the terms in fused/mean/design.h.
void check_coefficients(const Coefficients& terms, const Dataset& data) {
  const std::vector<Index>& levels = data.context_levels;
  require_size(terms, levels.empty() ? kUserContextTerm : kFirstLevelTerm + 2 * count(levels), "terms");
  const Index n_levels = std::accumulate(levels.begin(), levels.end(), 0);
  for (Index term = 0; term < count(terms); ++term) {
    const Side& owners = term % 2 == 0 ? data.users : data.items;
    const FeatureScaling& partners = (term % 2 == 0 ? data.items : data.users).scaling;
    if (term < kFirstLevelTerm) {
      require_shape(terms[term], owners.size, term < kUserContextTerm ? partners.width() : n_levels,
                    "coefficients");
    } else {
      require_shape(terms[term], levels[(term - kFirstLevelTerm) / 2],
                    partners.centre.empty() ? 0 : partners.width(), "coefficients of a context");
    }
  }
}

void check_precision(const PrecisionMatrices& precision, const Dataset& data) {
  require_positive(precision.diagonal, data.items.size, "precisions of items");
  require(Offset(precision.entries.size()) <= limits::kPairs, "there are more pairs of items than the limit");
  require_rising(precision.entries, "pairs of items");
  const auto joins_items = [&](const PrecisionMatrices::Entry& entry) {
    return entry.item_a >= 0 && entry.item_a < entry.item_b && entry.item_b < data.items.size &&
           entry.n_raters >= 0 && entry.n_raters <= data.n_blocks();
  };
  require_all(precision.entries, joins_items, "pairs of items");

  require_rising(precision.own, "users' own precisions");
  const std::vector<Index>& start = data.block_start;
  const auto lies_in_a_block = [&](const PrecisionMatrices::Own& own) {
    return own.rating_a >= 0 && own.rating_a <= own.rating_b && own.rating_b < data.size() &&
           own.rating_b < *std::upper_bound(start.begin(), start.end(), own.rating_a) &&
           (own.rating_a < own.rating_b || own.value > 0);
  };
  require_all(precision.own, lies_in_a_block, "users' own precisions");
}

void check_time(const ModelState& model) {
  const TimeModel& time = model.time;
  require(time.mood_variance >= 0 && time.drift_variance >= 0 &&
              time.mood_variance + time.drift_variance < 1 && time.mood_scale > 0 && time.drift_scale > 0 &&
              time.absorbed >= 0,
          "the time stage is out of range");
  require_size(model.innovation, count(model.data->ratings.time), "residuals of the time stage");
}

}  // namespace

void check_dataset(const Dataset& data) {
  check_side(data.users);
  check_side(data.items);
  require(data.items.scaling.has_constant, "the item features have no constant");
  require(!data.ratings.user.empty() || !data.events.user.empty(), "there are no ratings and no events");
  check_events(data.events, data.users.size, data.items.size);
  require(std::is_sorted(data.events.user.begin(), data.events.user.end()), "the events are out of order");
  check_words(data.item_words, data.items.size, data.item_words.cols);
  check_ratings(data.ratings, data.users.size, data.items.size);
  require(data.scale > 0 && data.lowest <= data.highest, "the scale of the ratings is out of range");
  check_context(data);
  check_blocks(data);
}

void check_state(const ModelState& model) {
  const Dataset& data = *model.data;
  if (model.factors) check_factors(*model.factors, data);
  if (model.fused) check_coefficients(model.fused->coefficients, data);
  require((model.factors || model.fused) == (data.size() > 0),
          "the ratings and their model do not go together");
  require(model.effort == Effort::normal || model.effort == Effort::quick, "the effort is out of range");
  if (const auto choices = model.choices.share([] { return nullptr; })) check_choices(*choices, data);
  require(model.errors.max_pairs <= limits::kPairs, "the budget of pairs is out of range");
  if (data.size() > 0) check_precision(model.errors.precision, data);
  require_size(model.errors.residual, data.size(), "residuals");
  check_time(model);
  require(model.errors.noise_variance > 0 && model.errors.new_item_precision > 0 && model.std_scale > 0,
          "a variance is not positive");
  require(model.lowest <= model.highest && model.lowest < kInfinity && model.highest > -kInfinity,
          "the rating range is empty");
  const Summary& summary = model.summary;
  require(summary.status >= Status::converged && summary.status <= Status::stalled &&
              summary.has_fused_model == bool(model.fused) &&
              summary.n_factors == (model.factors ? model.factors->rank : 0),
          "the summary does not fit the model");
}

}  // namespace fuserec::io
