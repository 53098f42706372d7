#include "recommend/rating_lists.h"

namespace fuserec {
namespace {

// History moves only the items that had no ratings.
bool changes_items(const Request& request) {
  const Side& items = request.model.data->items;
  const std::vector<Index>& rated = request.extension.history.item;
  return request.n_items() > items.size ||
         std::any_of(rated.begin(), rated.end(), [&](Index item) { return items.ratings.size(item) == 0; });
}

}  // namespace

std::shared_ptr<const Catalog> catalog_for(const Request& request, Execution& execution) {
  if (request.options.candidate_pairs) return nullptr;
  const ModelState& model = request.model;
  if (request.candidates || request.context() || changes_items(request))
    return std::make_shared<Catalog>(model, *request.predictor, request.candidates, request.context(),
                                     execution);
  // The model owns the catalog of all its items as they are.
  return {std::shared_ptr<void>(),
          &model.catalog.get(model, *request.predictor, std::nullopt, nullptr, execution)};
}

RatingLists::RatingLists(const Request& request, const Catalog* catalog, Index most_users)
    : request_(request), catalog_(catalog), query_users_(most_users) {
  if (catalog) candidates_.emplace(request, *catalog, most_users);
}

void RatingLists::load(const Index* users, Index n_users) {
  for (Index k = 0; k < n_users; ++k) request_.describe(users[k], query_users_[k]);
  if (candidates_) candidates_->score(query_users_.data(), n_users);
}

const std::vector<Pick>& RatingLists::list(Index k) {
  const QueryUser& query_user = query_users_[k];
  picks_.clear();
  if (candidates_) {
    for (const Index item : candidates_->shortlist(k)) score_exactly(query_user, item);
  }
  // A rated pair has terms of its own, which the rough scores lack.
  for (const Index item : catalog_ ? query_user.seen : query_user.own_candidates) {
    if (!request_.bars(query_user, item) && (!catalog_ || catalog_->find(item) >= 0))
      score_exactly(query_user, item);
  }
  std::sort(picks_.begin(), picks_.end());
  picks_.resize(std::min(count(picks_), request_.options.n));
  const Dataset& data = *request_.model.data;
  for (Pick& pick : picks_) pick.score = data.centre + data.scale * request_.model.soft_limits(pick.score);
  return picks_;
}

void RatingLists::score_exactly(const QueryUser& query_user, Index item) {
  const Parts parts = request_.predict(query_user, item);
  picks_.push_back({item, std::isnan(parts.total()) ? -kInfinity : parts.total(), parts});
}

}  // namespace fuserec
