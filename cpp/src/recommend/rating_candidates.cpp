#include "recommend/rating_candidates.h"

#include "recommend/kernels.h"

namespace fuserec {
namespace {

// The error of a long sum, as a share of its terms' size.
constexpr float kRounding = 64 * std::numeric_limits<float>::epsilon();

}  // namespace

RatingCandidates::RatingCandidates(const Request& request, const Catalog& catalog, Index most_users)
    : request_(request),
      catalog_(catalog),
      latent_(most_users, catalog_.latent.width()),
      linear_(most_users, catalog_.linear.width()),
      rows_(most_users),
      tile_(most_users, Tiles::kItems),
      scores_(most_users, catalog_.linear.size() * Tiles::kItems) {}

void RatingCandidates::score(const QueryUser* query_users, Index n_users) {
  for (Index k = 0; k < n_users; ++k) prepare(k, query_users[k]);
  for (Index tile = 0; tile < catalog_.linear.size(); ++tile) {
    const Index first = tile * Tiles::kItems,
                n = std::min(Tiles::kItems, whole_lines(catalog_.size() - first));
    catalog_.linear.multiply(linear_, n_users, tile, tile_);
    for (Index k = 0; k < n_users; ++k) add_plain(tile_.row(k), n, scores_.row(k) + first);
    if (!request_.predictor->factors()) continue;
    catalog_.latent.multiply(latent_, n_users, tile, tile_);
    for (Index k = 0; k < n_users; ++k)
      add_link(catalog_.rough.link, tile_.row(k), n, scores_.row(k) + first);
  }
}

const std::vector<Index>& RatingCandidates::shortlist(Index k) {
  float* scores = scores_.row(k);
  Row& row = rows_[k];
  // With an infinite error the rough scores say nothing, so all tie.
  if (!std::isfinite(row.error)) std::fill_n(scores, catalog_.size(), row.error = 0);
  for (const Index position : row.left_out) scores[position] = kLeftOut;
  items_.clear();
  for (const Index position : shortlist_.select(scores, catalog_.size(), request_.options.n, row.error))
    items_.push_back(catalog_[position]);
  std::fill_n(scores, scores_.width(), 0.0f);
  return items_;
}

// Writes the user's vectors, and the terms that concern single items.
void RatingCandidates::prepare(Index k, const QueryUser& query_user) {
  const Predictor& predictor = *request_.predictor;
  float *latent = latent_.row(k), *linear = linear_.row(k);
  if (predictor.factors()) predictor.factors()->user_vector(query_user.view.user, request_.context(), latent);
  catalog_.rough.vectors.user_linear(predictor, query_user.view, request_.options.occasion.time, linear);
  Row& row = rows_[k];
  const float correlation = add_correlation(k, query_user);
  row.left_out.clear();
  for (const std::vector<Index>* items : {&query_user.seen, &query_user.excluded, &request_.excluded_items}) {
    for (const Index item : *items) {
      if (const Index position = catalog_.find(item); position >= 0) row.left_out.push_back(position);
    }
  }

  const RoughLink& link = catalog_.rough.link;
  const float most_latent = catalog_.latent.bound(latent), most_linear = catalog_.linear.bound(linear);
  row.error = link.error + link.steepest * most_latent * catalog_.latent.rounding() +
              most_linear * catalog_.linear.rounding() + kRounding * (std::abs(link.intercept) + correlation);
}

// Returns the most by which it moved a score.
float RatingCandidates::add_correlation(Index k, const QueryUser& query_user) {
  if (request_.model.errors.precision.entries.empty()) return 0;
  const ItemLinks& all_links = request_.model.errors.links;
  const Block block = request_.predictor->block_for(query_user.view, request_.context());
  linked_.resize(block.size + 1);
  Index n_linked = 0;
  for (Index l = 0; l < block.size; ++l) {  // Without a branch, as few have links.
    linked_[n_linked] = l;
    n_linked += all_links.row(block.item[l]).size > 0;
  }
  const double gain = -block.shrinkage * user_noise_sd(*request_.predictor, query_user.view.user);
  float *scores = scores_.row(k), largest = 0;
  for (Index t = 0; t < n_linked; ++t) {
    const ItemLinks::Row links = all_links.row(block.item[linked_[t]]);
    const double pull = gain * block.residual[linked_[t]];
    for (Index e = 0; e < links.size; ++e) {
      const Index position = catalog_.find(links.item[e]);
      if (position < 0) continue;
      scores[position] += float(pull * links.value[e]) * catalog_.link_gain[position];
      largest = std::max(largest, std::abs(scores[position]));
    }
  }
  return largest;
}

}  // namespace fuserec
