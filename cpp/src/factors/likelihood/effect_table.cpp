#include "factors/likelihood/effect_table.h"

#include <algorithm>
#include <utility>

#include "data/limits.h"

namespace fuserec {
namespace {

// A radix sort, so that the time is linear.
std::vector<Index> sorted_positions(const std::vector<std::int64_t>& keys) {
  constexpr int kBits = 10;
  std::vector<Index> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::is_sorted(keys.begin(), keys.end())) return order;
  const std::int64_t largest = *std::max_element(keys.begin(), keys.end());
  for (int shift = 0; shift < 64 && largest >> shift > 0; shift += kBits) {
    Buckets sorted(1 << kBits, count(keys),
                   [&](Index k) { return Index(keys[order[k]] >> shift & ((1 << kBits) - 1)); });
    for (Index& position : sorted.members) position = order[position];
    order = std::move(sorted.members);
  }
  return order;
}

}  // namespace

std::int64_t cell_key(const EffectTable& table, const Dataset& data, Index user, Index item,
                      const Index* context) {
  const Offset level = table.column >= 0 && context ? context[table.column] + 1 : 0;
  const Offset owner =
      Offset(table.by_user * user) * (table.by_item ? data.items.size : 1) + table.by_item * item;
  // Only past 10^15 pairs of ids could this wrap, and then cells merely share a key.
  return std::int64_t((std::uint64_t(owner) * (limits::kContextLevels + 1) + level) << 1 >> 1);
}

Effect find_cell(const EffectTable& table, std::int64_t key) {
  const auto found = std::lower_bound(table.keys.begin(), table.keys.end(), key);
  if (found == table.keys.end() || *found != key) return {{0, table.prior_variance}, false};
  const auto cell = found - table.keys.begin();
  return {{table.mean[cell], table.variance[cell]}, true};
}

Effect find_effect(const EffectTable& table, const Dataset& data, Index user, Index item,
                   const Index* context) {
  const bool is_new =
      (table.by_user && user >= data.users.size) || (table.by_item && item >= data.items.size);
  return is_new ? Effect{{0, table.prior_variance}, false}
                : find_cell(table, cell_key(table, data, user, item, context));
}

EffectTerm::EffectTerm(EffectTable kind, const std::vector<std::int64_t>& keys, const Shards& shards)
    : table(std::move(kind)), is_shared_(shards.size > 1 && !table.by_user), message_(keys.size()) {
  const std::vector<Index>& order = ratings_.members = sorted_positions(keys);
  for (Index k = 0; k < count(order); ++k) {
    if (k > 0 && keys[order[k]] == table.keys.back()) continue;
    table.keys.push_back(keys[order[k]]);
    ratings_.start.push_back(k);
  }
  ratings_.start.push_back(count(order));
  if (is_shared_) {
    const std::vector<std::int64_t> own_keys = table.keys;
    const std::vector<Index> own_start = std::exchange(ratings_.start, {});
    table.keys = shards.joined(own_keys);
    std::sort(table.keys.begin(), table.keys.end());
    table.keys.erase(std::unique(table.keys.begin(), table.keys.end()), table.keys.end());
    for (const std::int64_t key : table.keys)
      ratings_.start.push_back(
          own_start[std::lower_bound(own_keys.begin(), own_keys.end(), key) - own_keys.begin()]);
    ratings_.start.push_back(count(order));
  }
  table.mean.resize(n_cells());
  table.variance.resize(n_cells());
}

Gaussian EffectTerm::remainder(Index r, const RatingBeliefs& beliefs) const {
  const Gaussian observed = beliefs.observed[r], latent = beliefs.latent[r];
  return {observed.mean - (latent.mean - message_[r].mean),
          observed.variance + std::max(latent.variance - message_[r].variance, 0.0f)};
}

NaturalGaussian EffectTerm::pooled(Index cell, const RatingBeliefs& beliefs) const {
  double precision = 0, weighted = 0;
  for (const Index* r = ratings_.begin(cell); r != ratings_.end(cell); ++r) {
    const Gaussian part = remainder(*r, beliefs);
    precision += 1 / part.variance;
    weighted += part.mean / part.variance;
  }
  return {precision, weighted};
}

void EffectTerm::pass_on(Index cell, Gaussian prior, Gaussian all, RatingBeliefs& beliefs) {
  for (const Index* r = ratings_.begin(cell); r != ratings_.end(cell); ++r) {
    Gaussian message = prior;
    if (ratings_.size(cell) > 1 || is_shared_) {
      const Gaussian own = remainder(*r, beliefs);
      const float precision = std::max(1 / all.variance - 1 / own.variance, 0.0f);
      message.variance /= 1 + prior.variance * precision;
      message.mean += message.variance *
                      ((all.mean - prior.mean) / all.variance - (own.mean - prior.mean) / own.variance);
    }
    Gaussian& latent = beliefs.latent[*r];
    latent.mean += message.mean - message_[*r].mean;
    latent.variance = std::max(latent.variance - message_[*r].variance, 0.0f) + message.variance;
    message_[*r] = message;
  }
}

}  // namespace fuserec
