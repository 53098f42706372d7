#include "recommend/request.h"

#include "data/ratings.h"
#include "support/require.h"

namespace fuserec {
namespace {

const Pairs& checked(const Pairs& pairs, const Predictor& predictor) {
  check_pairs(pairs, std::numeric_limits<Index>::min(), predictor.n_users(), predictor.n_items());
  return pairs;
}

void find_seen(const Dataset& data, const Extension& extension, Index user, std::vector<Index>& seen) {
  seen.clear();
  if (user < data.users.size) {
    const auto first = data.ratings.item.begin() + data.users.ratings.start[user];
    seen.assign(first, first + data.users.ratings.size(user));
  }
  const Index k = extension.find_history(user);
  if (k < 0 && data.n_blocks() == count(data.users.rated)) return;
  if (k >= 0) {
    const auto items = extension.history.item.begin();
    seen.insert(seen.end(), items + extension.history_start[k], items + extension.history_start[k + 1]);
  }
  std::sort(seen.begin(), seen.end());
  seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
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
  if (options.rank_by == RankBy::blend) exposure = &model.exposure.get(*model.data, execution);
  if (options.candidate_pairs) {
    own_candidates.emplace(checked(*options.candidate_pairs, predictor));
  } else if (options.candidates || context() || changes_items()) {
    catalog = &own_catalog_.emplace(model, predictor, exposure, options.candidates, context(), execution);
  } else {
    catalog = &model.catalogs[exposure != nullptr].get(model, predictor, exposure, std::nullopt, nullptr,
                                                       execution);
  }
}

void Request::describe(Index user, QueryUser& query_user) const {
  const Index row = user_row(predictor, user);
  query_user.user = user;
  predictor.view(row, !std::isnan(options.occasion.time), query_user.view);
  find_seen(*model.data, predictor.extension(), row, query_user.seen);
  query_user.excluded.clear();
  excluded.append(user, query_user.excluded);
  if (!exposure) return;
  if (query_user.chance.rows() == 0) query_user.chance = Panel(1, exposure->width());
  query_user.floor = exposure->user_vector(query_user.seen, query_user.chance.row(0));
}

// History moves only the items that had no ratings.
bool Request::changes_items() const {
  const Side& items = model.data->items;
  const std::vector<Index>& rated = predictor.extension().history.item;
  return predictor.n_items() > items.size ||
         std::any_of(rated.begin(), rated.end(), [&](Index item) { return items.ratings.size(item) == 0; });
}

}  // namespace fuserec
