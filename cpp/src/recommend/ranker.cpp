#include "recommend/ranker.h"

namespace fuserec {
namespace {

bool holds(const std::vector<Index>& rising, Index item) {
  return std::binary_search(rising.begin(), rising.end(), item);
}

}  // namespace

Ranker::Ranker(const Request& request, Index most_users) : request_(request), askers_(most_users) {
  if (request.catalog) sieve_.emplace(request, most_users);
}

void Ranker::load(const Index* users, Index n_users) {
  for (Index k = 0; k < n_users; ++k) request_.describe(users[k], askers_[k]);
  if (sieve_) sieve_->score(askers_.data(), n_users);
}

const std::vector<Pick>& Ranker::list(Index k) {
  const Asker& asker = askers_[k];
  const bool exclude_seen = request_.options.exclude_seen;
  picks_.clear();
  own_.clear();
  if (sieve_) {
    for (const Index item : sieve_->shortlist(k)) score_exactly(asker, item);
    // A rated pair has terms of its own, which the rough scores lack.
    const auto in_catalog = [&](Index item) { return request_.catalog->find(item) >= 0; };
    if (!exclude_seen)
      std::copy_if(asker.seen.begin(), asker.seen.end(), std::back_inserter(own_), in_catalog);
  } else {
    request_.own_candidates->append(asker.user, own_);
  }
  for (const Index item : own_) {
    if (!holds(asker.excluded, item) && !(exclude_seen && holds(asker.seen, item)))
      score_exactly(asker, item);
  }
  std::sort(picks_.begin(), picks_.end(), [](const Pick& a, const Pick& b) {
    return a.score > b.score || (a.score == b.score && a.item < b.item);
  });
  picks_.resize(std::min(count(picks_), request_.options.n));
  return picks_;
}

void Ranker::score_exactly(const Asker& asker, Index item) {
  const Index row = item_row(request_.predictor, item);
  const Parts parts =
      request_.predictor.predict(asker.view, {row, request_.context(), request_.options.occasion.time});
  const double bonus =
      request_.exposure ? request_.exposure->bonus(asker.chance.row(0), asker.floor, row) : 0;
  const double score = parts.total() + bonus;
  picks_.push_back({item, std::isnan(score) ? -kInfinity : score, parts});
}

}  // namespace fuserec
