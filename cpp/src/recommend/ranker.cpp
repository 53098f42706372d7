#include "recommend/ranker.h"

namespace fuserec {
namespace {

bool holds(const std::vector<Index>& rising, Index item) {
  return std::binary_search(rising.begin(), rising.end(), item);
}

}  // namespace

Ranker::Ranker(const Request& request, Index most_users) : request_(request), query_users_(most_users) {
  if (request.catalog) sieve_.emplace(request, most_users);
}

void Ranker::load(const Index* users, Index n_users) {
  for (Index k = 0; k < n_users; ++k) request_.describe(users[k], query_users_[k]);
  if (sieve_) sieve_->score(query_users_.data(), n_users);
}

const std::vector<Pick>& Ranker::list(Index k) {
  const QueryUser& query_user = query_users_[k];
  const bool exclude_seen = request_.options.exclude_seen;
  picks_.clear();
  own_.clear();
  if (sieve_) {
    for (const Index item : sieve_->shortlist(k)) score_exactly(query_user, item);
    // A rated pair has terms of its own, which the rough scores lack.
    const auto in_catalog = [&](Index item) { return request_.catalog->find(item) >= 0; };
    if (!exclude_seen)
      std::copy_if(query_user.seen.begin(), query_user.seen.end(), std::back_inserter(own_), in_catalog);
  } else {
    request_.own_candidates->append(query_user.user, own_);
  }
  for (const Index item : own_) {
    if (!holds(query_user.excluded, item) && !(exclude_seen && holds(query_user.seen, item)))
      score_exactly(query_user, item);
  }
  std::sort(picks_.begin(), picks_.end(), [](const Pick& a, const Pick& b) {
    return a.score > b.score || (a.score == b.score && a.item < b.item);
  });
  picks_.resize(std::min(count(picks_), request_.options.n));
  return picks_;
}

void Ranker::score_exactly(const QueryUser& query_user, Index item) {
  const Index row = item_row(request_.predictor, item);
  const Parts parts =
      request_.predictor.predict(query_user.view, {row, request_.context(), request_.options.occasion.time});
  const double bonus =
      request_.exposure ? request_.exposure->bonus(query_user.chance.row(0), query_user.floor, row) : 0;
  const double score = parts.total() + bonus;
  picks_.push_back({item, std::isnan(score) ? -kInfinity : score, parts});
}

}  // namespace fuserec
