#include "recommend/ranker.h"

#include "recommend/kernels.h"

namespace fuserec {
namespace {

constexpr float kRounding =
    64 * std::numeric_limits<float>::epsilon();  // Of a long sum, over its terms' size.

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

bool holds(const std::vector<Index>& rising, Index item) {
  return std::binary_search(rising.begin(), rising.end(), item);
}

}  // namespace

Ranker::Ranker(const Request& request, Index most_users) : request_(request), members_(most_users) {
  if (request.exposure) chance_ = Panel(most_users, request.exposure->width());
  if (!request.catalog) return;
  latent_ = Panel(most_users, request.catalog->latent.width());
  linear_ = Panel(most_users, request.catalog->linear.width());
  tile_ = Panel(most_users, Tiles::kItems);
  scores_ = Panel(most_users, request.catalog->items.size());
}

void Ranker::load(const Index* users, Index n_users) {
  for (Index k = 0; k < n_users; ++k) describe(k, users[k]);
  if (request_.catalog) score_roughly(n_users);
}

const std::vector<Pick>& Ranker::list(Index k) {
  picks_.clear();
  excluded_.clear();
  request_.excluded.append(members_[k].user, excluded_);
  if (request_.catalog) {
    shortlist(k);
  } else {
    list_own_candidates(k);
  }
  std::sort(picks_.begin(), picks_.end(), [](const Pick& a, const Pick& b) {
    return a.score > b.score || (a.score == b.score && a.item < b.item);
  });
  picks_.resize(std::min(count(picks_), request_.options.n));
  return picks_;
}

void Ranker::describe(Index k, Index user) {
  const Predictor& predictor = request_.predictor;
  const Index row = user_row(predictor, user);
  const double time = request_.options.occasion.time;
  Member& member = members_[k];
  member.user = user;
  predictor.view(row, !std::isnan(time), member.view);
  find_seen(*request_.model.data, predictor.extension(), row, member.seen);
  if (request_.exposure) member.floor = request_.exposure->user_vector(member.seen, chance_.row(k));
  if (!request_.catalog) return;
  if (predictor.factors()) predictor.factors()->user_vector(row, request_.context(), latent_.row(k));
  request_.index->vectors.user_linear(predictor, member.view, time, linear_.row(k));
}

void Ranker::score_roughly(Index n_users) {
  const Catalog& catalog = *request_.catalog;
  for (Index first = 0, tile = 0; first < scores_.width(); first += Tiles::kItems, ++tile) {
    const Index n = std::min(Tiles::kItems, scores_.width() - first);
    catalog.linear.multiply(linear_, n_users, tile, tile_);
    for (Index k = 0; k < n_users; ++k) std::copy_n(tile_.row(k), n, scores_.row(k) + first);
    if (request_.predictor.factors()) {
      catalog.latent.multiply(latent_, n_users, tile, tile_);
      for (Index k = 0; k < n_users; ++k)
        add_link(request_.index->link, tile_.row(k), n, scores_.row(k) + first);
    }
    if (!request_.exposure) continue;
    request_.chances->multiply(chance_, n_users, tile, tile_);
    const float weight = float(request_.exposure->weight());
    for (Index k = 0; k < n_users; ++k)
      add_log(tile_.row(k), members_[k].floor, weight, n, scores_.row(k) + first);
  }
}

// Returns the largest score that it changed, in absolute value.
float Ranker::add_correlation(const Member& member, float* scores) const {
  if (request_.model.fused.precision.entries.empty()) return 0;
  const Catalog& catalog = *request_.catalog;
  const Block block = request_.predictor.block_for(member.view, request_.context());
  const double gain = -block.shrinkage * user_noise_sd(request_.predictor, member.view.user);
  float largest = 0;
  for (Index l = 0; l < block.size; ++l) {
    const ItemLinks::Row links = request_.model.links.row(block.item[l]);
    for (Index k = 0; k < links.size; ++k) {
      const Index position = catalog.items.find(links.item[k]);
      if (position < 0) continue;
      scores[position] += float(gain * block.residual[l] * links.value[k]) * catalog.link_gain[position];
      largest = std::max(largest, std::abs(scores[position]));
    }
  }
  return largest;
}

float Ranker::rough_error(Index k) const {
  const RoughLink& link = request_.index->link;
  float error = request_.catalog->linear.rounding(linear_.row(k)) + link.error +
                link.steepest * request_.catalog->latent.rounding(latent_.row(k)) +
                kRounding * std::abs(link.intercept);
  if (!request_.exposure) return error;
  const float log_error = kRoughLogError + request_.chances->rounding(chance_.row(k)) / members_[k].floor;
  return error + float(request_.exposure->weight()) * log_error;
}

void Ranker::shortlist(Index k) {
  const ItemSet& items = request_.catalog->items;
  float* scores = scores_.row(k);
  float error = rough_error(k) + kRounding * add_correlation(members_[k], scores);
  if (!std::isfinite(error)) std::fill_n(scores, items.size(), error = 0);  // All tie, so all are rescored.

  for (const Index item : excluded_) {
    if (const Index position = items.find(item); position >= 0) scores[position] = kLeftOut;
  }
  // A rated pair has terms of its own, which the rough scores lack.
  for (const Index item : members_[k].seen) {
    const Index position = items.find(item);
    if (position < 0) continue;
    if (!request_.options.exclude_seen && !holds(excluded_, item)) score_exactly(k, item);
    scores[position] = kLeftOut;
  }
  for (const Index position : shortlist_.select(scores, items.size(), request_.options.n, error)) {
    score_exactly(k, items[position]);
  }
}

void Ranker::list_own_candidates(Index k) {
  items_.clear();
  request_.own_candidates->append(members_[k].user, items_);
  for (const Index item : items_) {
    const bool seen = request_.options.exclude_seen && holds(members_[k].seen, item);
    if (!seen && !holds(excluded_, item)) score_exactly(k, item);
  }
}

void Ranker::score_exactly(Index k, Index item) {
  const Index row = item_row(request_.predictor, item);
  const Parts parts =
      request_.predictor.predict(members_[k].view, {row, request_.context(), request_.options.occasion.time});
  const double bonus =
      request_.exposure ? request_.exposure->bonus(chance_.row(k), members_[k].floor, row) : 0;
  const double score = parts.total() + bonus;
  picks_.push_back({item, std::isnan(score) ? -kInfinity : score, parts});
}

}  // namespace fuserec
