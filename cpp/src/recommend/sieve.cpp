#include "recommend/sieve.h"

#include "recommend/kernels.h"

namespace fuserec {
namespace {

constexpr float kRounding =
    64 * std::numeric_limits<float>::epsilon();  // Of a long sum, over its terms' size.
constexpr Offset kHeadPerPick = 40;

void copy_row(const Panel& from, Index row, Panel& to, Index to_row) {
  std::copy_n(from.row(row), from.width(), to.row(to_row));
}

}  // namespace

Sieve::Sieve(const Request& request, Index most_users)
    : request_(request),
      catalog_(*request.catalog),
      vectors_{Panel(most_users, catalog_.latent.width()), Panel(most_users, catalog_.linear.width()),
               Panel(most_users, catalog_.chance.width())},
      packed_(vectors_),
      rows_(most_users),
      tile_(most_users, Tiles::kItems),
      scores_(most_users, catalog_.linear.size() * Tiles::kItems) {}

void Sieve::score(const QueryUser* query_users, Index n_users) {
  const Index n_tiles = catalog_.linear.size();
  const Offset wanted = request_.exposure ? 1 + kHeadPerPick * request_.options.n / Tiles::kItems : n_tiles;
  const Index head = Index(std::min<Offset>(wanted, n_tiles));
  order_.resize(n_users);
  for (Index k = 0; k < n_users; ++k) {
    prepare(order_[k] = k, query_users[k]);
    rows_[k].n_tiles = head;
    rows_[k].bar = kLeftOut;
  }
  for (Index tile = 0; tile < head; ++tile) add_tile(vectors_.chance, n_users, tile);
  if (head == n_tiles) return;

  for (Index k = 0; k < n_users; ++k) rows_[k].n_tiles = tiles_in_reach(k);
  std::sort(order_.begin(), order_.end(),
            [&](Index a, Index b) { return rows_[a].n_tiles > rows_[b].n_tiles; });
  for (Index r = 0; r < n_users; ++r) copy_row(vectors_.chance, order_[r], packed_.chance, r);
  for (Index tile = head; tile < rows_[order_[0]].n_tiles; ++tile) {
    while (rows_[order_[n_users - 1]].n_tiles <= tile) --n_users;
    add_tile(packed_.chance, n_users, tile);
  }
}

const std::vector<Index>& Sieve::shortlist(Index k) {
  float* scores = scores_.row(k);
  Row& row = rows_[k];
  if (!std::isfinite(row.error)) {  // The rough scores say nothing, so all tie.
    std::fill_n(scores, n_scored(k), row.error = 0);
    for (Index t = row.first_left_out; t < count(row.touched); ++t) scores[row.touched[t]] = kLeftOut;
  }
  items_.clear();
  for (const Index position : shortlist_.select(scores, n_scored(k), request_.options.n, row.error)) {
    items_.push_back(catalog_[position]);
  }
  std::fill_n(scores, row.n_tiles * Tiles::kItems, 0.0f);
  for (const Index position : row.touched) scores[position] = 0;
  return items_;
}

// Writes the user's vectors, and the terms that concern single items.
void Sieve::prepare(Index k, const QueryUser& query_user) {
  const Predictor& predictor = request_.predictor;
  float *latent = vectors_.latent.row(k), *linear = vectors_.linear.row(k), *scores = scores_.row(k);
  if (predictor.factors()) predictor.factors()->user_vector(query_user.view.user, request_.context(), latent);
  catalog_.rough.vectors.user_linear(predictor, query_user.view, request_.options.occasion.time, linear);
  Row& row = rows_[k];
  row.touched.clear();
  const float correlation = add_correlation(k, query_user);
  row.first_left_out = count(row.touched);
  for (const std::vector<Index>* left_out : {&query_user.seen, &query_user.excluded}) {
    for (const Index item : *left_out) {
      const Index position = catalog_.find(item);
      if (position < 0) continue;
      scores[position] = kLeftOut;
      row.touched.push_back(position);
    }
  }

  const RoughLink& link = catalog_.rough.link;
  const float most_latent = catalog_.latent.bound(latent), most_linear = catalog_.linear.bound(linear);
  row.ceiling = correlation + most_linear;
  add_link(link, &most_latent, 1, &row.ceiling);
  row.error = link.error + link.steepest * most_latent * catalog_.latent.rounding() +
              most_linear * catalog_.linear.rounding() + kRounding * (std::abs(link.intercept) + correlation);
  if (!request_.exposure) return;
  copy_row(query_user.chance, 0, vectors_.chance, k);
  row.floor = query_user.floor;
  const float chance_error = catalog_.chance.bound(query_user.chance.row(0)) * catalog_.chance.rounding();
  row.error += float(request_.exposure->weight()) * (kRoughLogError + chance_error / row.floor);
}

// Returns the most by which it moved a score.
float Sieve::add_correlation(Index k, const QueryUser& query_user) {
  if (request_.model.errors.precision.entries.empty()) return 0;
  const ItemLinks& all_links = request_.model.errors.links;
  const Block block = request_.predictor.block_for(query_user.view, request_.context());
  linked_.resize(block.size + 1);
  Index n_linked = 0;
  for (Index l = 0; l < block.size; ++l) {  // Without a branch, as few have links.
    linked_[n_linked] = l;
    n_linked += all_links.row(block.item[l]).size > 0;
  }
  const double gain = -block.shrinkage * user_noise_sd(request_.predictor, query_user.view.user);
  float *scores = scores_.row(k), largest = 0;
  for (Index t = 0; t < n_linked; ++t) {
    const ItemLinks::Row links = all_links.row(block.item[linked_[t]]);
    const double pull = gain * block.residual[linked_[t]];
    for (Index e = 0; e < links.size; ++e) {
      const Index position = catalog_.find(links.item[e]);
      if (position < 0) continue;
      scores[position] += float(pull * links.value[e]) * catalog_.link_gain[position];
      largest = std::max(largest, std::abs(scores[position]));
      rows_[k].touched.push_back(position);
    }
  }
  return largest;
}

// Adds the logarithms, and leaves in `hopeful_` the users for whom an item of the tile may still pass the
// bar.
void Sieve::add_exposure(const Panel& chance, Index n_users, Index tile) {
  catalog_.chance.multiply(chance, n_users, tile, tile_);
  const float weight = float(request_.exposure->weight());
  const Index n = tile_length(tile);
  hopeful_.clear();
  for (Index r = 0; r < n_users; ++r) {
    const Row& row = rows_[order_[r]];
    float* scores = scores_.row(order_[r]) + tile * Tiles::kItems;
    if (add_log(tile_.row(r), row.floor, weight, n, scores) + row.ceiling + row.error < row.bar) {
      std::fill_n(scores, n, kLeftOut);
    } else {
      hopeful_.push_back(order_[r]);
    }
  }
}

void Sieve::add_tile(const Panel& chance, Index n_users, Index tile) {
  request_.exposure ? add_exposure(chance, n_users, tile) : hopeful_.assign(&order_[0], &order_[0] + n_users);
  const Index n = tile_length(tile), n_hopeful = count(hopeful_);
  const auto multiply = [&](const Tiles& items, const Panel& users, Panel& packed) {
    for (Index r = 0; r < n_hopeful; ++r) copy_row(users, hopeful_[r], packed, r);
    items.multiply(packed, n_hopeful, tile, tile_);
  };
  const auto scores = [&](Index r) { return scores_.row(hopeful_[r]) + tile * Tiles::kItems; };
  multiply(catalog_.linear, vectors_.linear, packed_.linear);
  for (Index r = 0; r < n_hopeful; ++r) add_plain(tile_.row(r), n, scores(r));
  if (!request_.predictor.factors()) return;
  multiply(catalog_.latent, vectors_.latent, packed_.latent);
  for (Index r = 0; r < n_hopeful; ++r) add_link(catalog_.rough.link, tile_.row(r), n, scores(r));
}

Index Sieve::tile_length(Index tile) const {
  return std::min(Tiles::kItems, whole_lines(catalog_.size() - tile * Tiles::kItems));
}

Index Sieve::tiles_in_reach(Index k) {
  Row& row = rows_[k];
  if (!std::isfinite(row.error)) return count(catalog_.longest);
  row.bar = shortlist_.bar(scores_.row(k), n_scored(k), request_.options.n, row.error);
  const double least_chance =
      std::exp((double(row.bar) - row.ceiling) / request_.exposure->weight()) - row.floor;
  const float* vector = vectors_.chance.row(k);
  const float length = (1 + kRounding) * std::sqrt(dot(vector, vector, catalog_.chance.width()));
  const auto in_reach = [&](float longest) { return !(length * longest < least_chance); };
  const std::vector<float>& longest = catalog_.longest;
  return Index(std::partition_point(longest.begin() + row.n_tiles, longest.end(), in_reach) -
               longest.begin());
}

Index Sieve::n_scored(Index k) const { return std::min(catalog_.size(), rows_[k].n_tiles * Tiles::kItems); }

}  // namespace fuserec
