#include "recommend/request.h"

#include "data/ratings.h"
#include "support/require.h"

namespace fuserec {
namespace {

const Pairs& checked(const Pairs& pairs, const Predictor& predictor) {
  check_pairs(pairs, std::numeric_limits<Index>::min(), predictor.n_users(), predictor.n_items());
  return pairs;
}

}  // namespace

ItemsByUser::ItemsByUser(const Pairs& pairs) {
  for (Index row = 0; row < count(pairs.user); ++row) pairs_.emplace_back(pairs.user[row], pairs.item[row]);
  std::sort(pairs_.begin(), pairs_.end());
  pairs_.erase(std::unique(pairs_.begin(), pairs_.end()), pairs_.end());
}

void ItemsByUser::append(Index user, std::vector<Index>& items) const {
  auto pair =
      std::lower_bound(pairs_.begin(), pairs_.end(), std::pair(user, std::numeric_limits<Index>::min()));
  for (; pair != pairs_.end() && pair->first == user; ++pair) items.push_back(pair->second);
}

std::vector<Index> known_levels(const ModelState& model, const Occasion& occasion) {
  const std::vector<Index>& n_levels = model.data->context_levels;
  std::vector<Index> levels = occasion.context;
  require(levels.empty() || levels.size() == n_levels.size(), "the model has ", n_levels.size(),
          " context columns, not ", levels.size());
  require(!std::isinf(occasion.time), "the time must be finite");
  for (Index c = 0; c < count(levels); ++c) {
    require(levels[c] >= -1, "context level ", levels[c], " is out of range");
    if (levels[c] >= n_levels[c]) levels[c] = -1;
  }
  if (std::count(levels.begin(), levels.end(), -1) == count(levels)) levels.clear();
  return levels;
}

Request::Request(const ModelState& state, const Predictor& with, const RecommendOptions& given,
                 Execution& execution)
    : model(state),
      predictor(with),
      options(given),
      levels(known_levels(state, given.occasion)),
      excluded(checked(given.exclude, with)) {
  require(options.n >= 0, "n must be at least 0, not ", options.n);
  require(!options.candidates || !options.candidate_pairs, "give candidates or candidate_pairs, not both");
  if (options.rank_by == RankBy::blend) {
    const ExposureIndex& kept = model.exposure_index.get(model, predictor, execution);
    exposure = &kept.exposure;
    chances = &kept.tiles;
  }
  if (options.candidate_pairs) {
    own_candidates.emplace(checked(*options.candidate_pairs, predictor));
    return;
  }
  index = &model.rating_index.get(model, execution);
  catalog = &*index->catalog;
  if (!options.candidates && !context() && !changes_items()) return;

  ItemSet items = options.candidates ? ItemSet(*options.candidates) : ItemSet(predictor.n_items());
  const Index last = items.size() > 0 ? items[items.size() - 1] : -1;
  require(last < predictor.n_items(), "candidate index ", last, " is out of range");
  if (exposure && (options.candidates || items.size() != model.data->items.size)) {
    chances = &(own_chances_ = exposure_tiles(*exposure, predictor, items, execution));
  }
  catalog = &own_catalog_.emplace(model, index->vectors, predictor, std::move(items), context(), execution);
}

// History moves only the items that had no ratings.
bool Request::changes_items() const {
  const Side& items = model.data->items;
  const std::vector<Index>& rated = predictor.extension().history.item;
  return predictor.n_items() > items.size ||
         std::any_of(rated.begin(), rated.end(), [&](Index item) { return items.ratings.size(item) == 0; });
}

}  // namespace fuserec
