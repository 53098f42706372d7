#include "factors/effects.h"

#include <algorithm>
#include <cmath>

#include "data/limits.h"

namespace fuserec {
namespace {

constexpr float kFirstVariance = 0.01f;
constexpr float kFirstPairVariance = 0.1f;
constexpr double kVarianceStrength = 0.1;  // The number of cells that the first variance is worth.

constexpr Offset kCellsPerChunk = 2048;

// A missing level is a level of its own.
std::int64_t key_of(const EffectTable& table, const Dataset& data, Index user, Index item,
                    const Index* context) {
  const Offset level = table.column >= 0 && context ? context[table.column] + 1 : 0;
  const std::uint64_t owner = std::uint64_t(table.by_user * user) * data.items.size + table.by_item * item;
  return std::int64_t(owner * (limits::kContextLevels + 1) + level);
}

struct VarianceEvidence {
  double squares = 0, determined = 0;
  void operator+=(const VarianceEvidence& other) {
    squares += other.squares;
    determined += other.determined;
  }
};

// The observation of one term that is left of a rating's, once the other terms are taken off.
Gaussian remainder(Gaussian observed, Gaussian latent, Gaussian term) {
  return {observed.mean - (latent.mean - term.mean),
          observed.variance + std::max(latent.variance - term.variance, 0.0f)};
}

}  // namespace

Effect find_effect(const EffectTable& table, const Dataset& data, Index user, Index item,
                   const Index* context) {
  const Effect prior{{0, table.prior_variance}, false};
  if ((table.by_user && user >= data.users.size) || (table.by_item && item >= data.items.size)) return prior;
  const std::int64_t key = key_of(table, data, user, item, context);
  const auto found = std::lower_bound(table.keys.begin(), table.keys.end(), key);
  if (found == table.keys.end() || *found != key) return prior;
  const auto cell = found - table.keys.begin();
  return {{table.mean[cell], table.variance[cell]}, true};
}

Effects::Effects(const Dataset& data, const Graph& graph, const FactorModel* warm, Execution& execution)
    : execution_(execution) {
  const bool repeats = !graph.edge_of.empty();
  if (!repeats && data.context_levels.empty()) return;
  latent.resize(data.size());
  observed.resize(data.size(), {0, 1e6f});
  const auto add = [&](Index by_user, Index by_item, Index column, float variance) {
    add_term(data, {by_user, by_item, column, variance, {}, {}, {}}, warm);
  };
  add(1, 1, -1, repeats ? kFirstPairVariance : 0);
  for (Index cell = 0; cell < graph.n_edges(); ++cell) {
    const Index rating = *terms_[0].ratings.begin(cell);
    edge_of_cell_.push_back(repeats ? graph.edge_of[rating] : rating);
  }
  for (Index column = 0; column < count(data.context_levels); ++column) {
    add(0, 0, column, kFirstVariance);
    add(1, 0, column, kFirstVariance);
    add(0, 1, column, kFirstVariance);
    if (data.blocks_follow_context) add(1, 1, column, kFirstVariance);
  }
}

void Effects::add_term(const Dataset& data, EffectTable table, const FactorModel* warm) {
  const Ratings& ratings = data.ratings;
  std::vector<std::pair<std::int64_t, Index>> keyed(data.size());
  execution_.for_each(data.size(), 1 << 16, [&](Index r, int) {
    keyed[r] = {key_of(table, data, ratings.user[r], ratings.item[r], ratings.context.row(r)), r};
  });
  std::sort(keyed.begin(), keyed.end());
  Term& term = terms_.emplace_back();
  for (const auto& [key, rating] : keyed) {
    if (table.keys.empty() || key != table.keys.back()) {
      table.keys.push_back(key);
      term.ratings.start.push_back(count(term.ratings.members));
    }
    term.ratings.members.push_back(rating);
  }
  term.ratings.start.push_back(data.size());
  for (Index k = 0; warm && table.prior_variance > 0 && k < count(warm->effects); ++k) {
    const EffectTable& old = warm->effects[k];
    if (old.by_user == table.by_user && old.by_item == table.by_item && old.column == table.column) {
      table.prior_variance = old.prior_variance;
    }
  }
  table.mean.resize(table.keys.size());
  table.variance.resize(table.keys.size());
  term.table = std::move(table);
  term.message.resize(data.size());
}

// All of a cell's ratings as one observation.
Gaussian Effects::pooled(const Term& term, Index cell) const {
  double precision = 0, weighted = 0;
  for (const Index* r = term.ratings.begin(cell); r != term.ratings.end(cell); ++r) {
    const Gaussian part = remainder(observed[*r], latent[*r], term.message[*r]);
    precision += 1 / part.variance;
    weighted += part.mean / part.variance;
  }
  return {float(weighted / precision), float(1 / precision)};
}

void Effects::pass_on(Term& term, Index cell, Gaussian prior) {
  const Gaussian all = pooled(term, cell);
  const bool alone = term.ratings.size(cell) == 1;
  for (const Index* r = term.ratings.begin(cell); r != term.ratings.end(cell); ++r) {
    const Gaussian own = remainder(observed[*r], latent[*r], term.message[*r]);
    const float precision = alone ? 0 : std::max(1 / all.variance - 1 / own.variance, 0.0f);
    const float slope =
        alone ? 0 : (all.mean - prior.mean) / all.variance - (own.mean - prior.mean) / own.variance;
    const float variance = prior.variance / (1 + prior.variance * precision);
    const Gaussian message{prior.mean + variance * slope, variance};
    latent[*r].mean += message.mean - term.message[*r].mean;
    latent[*r].variance = std::max(latent[*r].variance - term.message[*r].variance, 0.0f) + message.variance;
    term.message[*r] = message;
  }
}

// baseline(cell, its pooled ratings) is what the term carries beside the table's effect. The table takes in
// the baseline's product variance, as the product of two means cannot.
template <class Baseline>
void Effects::update(Term& term, bool learn, Baseline baseline) {
  EffectTable& table = term.table;
  const float prior = table.prior_variance;
  const VarianceEvidence evidence = execution_.sum(count(table.keys), kCellsPerChunk, [&](Index cell, int) {
    const Gaussian all = pooled(term, cell);
    const Cavity base = baseline(cell, all);
    const float precision = 1 / (prior + base.variance + all.variance),
                slope = precision * (all.mean - base.mean);
    table.mean[cell] = (prior + base.product_variance) * slope;
    table.variance[cell] = (prior + base.variance) * all.variance * precision;
    pass_on(term, cell, {base.mean, base.variance + prior});
    return VarianceEvidence{square(prior * slope), prior * precision};
  });
  if (!learn || prior == 0) return;
  table.prior_variance = float((evidence.squares + kVarianceStrength * kFirstVariance) /
                               (evidence.determined + kVarianceStrength));
}

void Effects::receive(const std::vector<Cavity>& cavities) {
  update(terms_[0], false, [&](Index cell, Gaussian) { return cavities[edge_of_cell_[cell]]; });
}

void Effects::send(const std::vector<Cavity>& cavities, bool learn, std::vector<Edge>& edges) {
  for (Index k = 1; k < count(terms_); ++k)
    update(terms_[k], learn, [](Index, Gaussian) { return Cavity(); });
  const float pair_variance = terms_[0].table.prior_variance;
  update(terms_[0], learn, [&](Index cell, Gaussian all) {
    const Index e = edge_of_cell_[cell];
    edges[e].target = all.mean;
    edges[e].noise = all.variance + pair_variance + cavities[e].product_variance;
    return cavities[e];
  });
}

std::vector<EffectTable> Effects::tables() const {
  std::vector<EffectTable> tables;
  for (const Term& term : terms_) {
    if (term.table.prior_variance > 0) tables.push_back(term.table);
  }
  return tables;
}

}  // namespace fuserec
