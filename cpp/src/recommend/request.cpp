#include "recommend/request.h"

#include "data/ratings.h"
#include "predict/extend.h"
#include "support/require.h"

namespace fuserec {
namespace {

const Pairs& checked(const Pairs& pairs, const Request& request) {
  check_pairs(pairs, std::numeric_limits<Index>::min(), request.n_users(), request.n_items());
  return pairs;
}

std::vector<Index> rising(std::vector<Index> items, Index n_items, const char* name) {
  if (!std::is_sorted(items.begin(), items.end())) std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  const Index last = items.empty() ? -1 : items.back();
  require(last < n_items, name, " index ", last, " is out of range");
  return items;
}

const RecommendOptions& checked(const RecommendOptions& options, const Dataset& data) {
  require(options.n >= 0, "n must be at least 0, not ", options.n);
  require(!options.candidates || !options.candidate_pairs, "give candidates or candidate_pairs, not both");
  require(options.diversity >= 0 && options.diversity <= 1, "diversity must be from 0 to 1, not ",
          options.diversity);
  if (options.rank_by == RankBy::rating) {
    require_ratings(data, "ranking by rating");
    require(!options.reasons, "reasons are those of the default ranking: explain gives those of a rating");
    require(options.diversity == 0, "diversity needs the default ranking: ranking by rating is exact");
  }
  return options;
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

void check_list_rows(Offset n_rows) {
  constexpr Offset kMostRows = std::numeric_limits<Index>::max();
  require(n_rows <= kMostRows, "the lists would have ", n_rows, " rows, and the limit is ", kMostRows,
          ": ask for fewer at a time, or lower n");
}

Request::Request(const ModelState& state, const RecommendOptions& given, const Additions& additions,
                 Execution& execution)
    : model(state),
      options(checked(given, *state.data)),
      predictor(state.data->size() > 0 ? std::make_unique<Predictor>(state, additions, execution) : nullptr),
      own_extension_(predictor ? Extension() : extend(*state.data, additions)),
      extension(predictor ? predictor->extension() : own_extension_),
      levels(known_levels(state, given.occasion)),
      excluded_items(rising(given.exclude_items, n_items(), "excluded item")),
      excluded_(checked(given.exclude, *this)) {
  if (options.candidates) candidates = rising(*options.candidates, n_items(), "candidate");
  if (options.candidate_pairs) own_candidates_.emplace(checked(*options.candidate_pairs, *this));
}

void Request::describe(Index user, QueryUser& query_user) const {
  query_user.user = user;
  if (predictor)
    predictor->view(user_row(*predictor, user), !std::isnan(options.occasion.time), query_user.view);
  const NewRows added{extension.history, extension.events};
  query_user.seen.clear();
  for (const Choice& choice : read_history(*model.data, &added, user, query_user.history))
    query_user.seen.push_back(choice.item);
  query_user.seen = rising(std::move(query_user.seen), n_items(), "seen item");
  query_user.excluded.clear();
  excluded_.append(user, query_user.excluded);
  query_user.own_candidates.clear();
  if (own_candidates_) own_candidates_->append(user, query_user.own_candidates);
}

Index Request::n_candidates(Index user) const {
  if (!own_candidates_) return candidates ? count(*candidates) : n_items();
  std::vector<Index> own;
  own_candidates_->append(user, own);
  return count(own);
}

bool Request::bars(const QueryUser& query_user, Index item) const {
  return holds(excluded_items, item) || holds(query_user.excluded, item) ||
         (options.exclude_seen && holds(query_user.seen, item));
}

Parts Request::predict(const QueryUser& query_user, Index item) const {
  return predictor->predict(query_user.view, {item_row(*predictor, item), context(), options.occasion.time});
}

}  // namespace fuserec
