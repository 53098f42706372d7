#include "factors/likelihood/effects.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr float kFirstVariance = 0.01f;
constexpr float kFirstPairVariance = 0.1f;
constexpr double kVarianceStrength = 0.1;  // The number of cells that the first variance is worth.
constexpr Offset kCellsPerChunk = 2048;

}  // namespace

VarianceEvidence update_cell(EffectTerm& term, Index cell, Gaussian pooled, Cavity base,
                             RatingBeliefs& beliefs) {
  const float prior = term.table.prior_variance;
  const float precision = 1 / (prior + base.variance + pooled.variance);
  const float slope = precision * (pooled.mean - base.mean);
  term.table.mean[cell] = (prior + base.product_variance) * slope;
  term.table.variance[cell] = (prior + base.variance) * pooled.variance * precision;
  term.pass_on(cell, {base.mean, base.variance + prior}, pooled, beliefs);
  return {square(prior * slope), prior * precision};
}

Effects::Effects(const Dataset& data, const Graph& graph, const FactorModel* warm, const Shards& shards,
                 Execution& execution)
    : shards_(shards), execution_(execution) {
  const bool repeats = shards.total(double(graph.edge_of.size())) > 0;
  if (!repeats && data.context_levels.empty()) return;
  beliefs.latent.resize(data.size());
  beliefs.observed.resize(data.size(), {0, 1e6f});
  const auto add = [&](Index by_user, Index by_item, Index column, float variance) {
    add_term(data, {by_user, by_item, column, variance, {}, {}, {}}, warm);
  };
  add(1, 1, -1, repeats ? kFirstPairVariance : 0);
  for (Index cell = 0; cell < graph.n_edges(); ++cell) {
    const Index rating = terms_[0].first_rating(cell);
    edge_of_cell_.push_back(graph.edge_of.empty() ? rating : graph.edge_of[rating]);
  }
  for (Index column = 0; column < count(data.context_levels); ++column) {
    add(0, 0, column, kFirstVariance);
    add(1, 0, column, kFirstVariance);
    add(0, 1, column, kFirstVariance);
    if (data.blocks_follow_context) add(1, 1, column, kFirstVariance);
  }
}

void Effects::add_term(const Dataset& data, EffectTable kind, const FactorModel* warm) {
  for (Index k = 0; warm && kind.prior_variance > 0 && k < count(warm->effects); ++k) {
    const EffectTable& old = warm->effects[k];
    if (old.by_user == kind.by_user && old.by_item == kind.by_item && old.column == kind.column) {
      kind.prior_variance = old.prior_variance;
    }
  }
  const Ratings& ratings = data.ratings;
  std::vector<std::int64_t> keys(data.size());
  execution_.for_each(data.size(), 1 << 16, [&](Index r, int) {
    keys[r] = cell_key(kind, data, ratings.user[r], ratings.item[r], ratings.context.row(r));
  });
  terms_.emplace_back(std::move(kind), keys, shards_);
}

// base(cell, its pooled ratings) is as in update_cell().
template <class Base>
void Effects::update(EffectTerm& term, bool learn, Base base) {
  std::vector<NaturalGaussian> shared(term.is_shared() ? term.n_cells() : 0);
  if (term.is_shared()) {
    execution_.for_each(term.n_cells(), kCellsPerChunk,
                        [&](Index cell, int) { shared[cell] = term.pooled(cell, beliefs); });
    shards_.add(&shared[0].precision, Offset(2) * term.n_cells());
  }
  VarianceEvidence evidence = execution_.sum(term.n_cells(), kCellsPerChunk, [&](Index cell, int) {
    const Gaussian pooled = term.is_shared() ? shared[cell] : term.pooled(cell, beliefs);
    return update_cell(term, cell, pooled, base(cell, pooled), beliefs);
  });
  if (!learn || term.table.prior_variance == 0) return;
  if (!term.is_shared()) evidence = shards_.total(evidence);
  term.table.prior_variance = float((evidence.squares + kVarianceStrength * kFirstVariance) /
                                    (evidence.determined + kVarianceStrength));
}

void Effects::receive(const LargeVector<Cavity>& cavities) {
  update(terms_[0], false, [&](Index cell, Gaussian) { return cavities[edge_of_cell_[cell]]; });
}

void Effects::send(const LargeVector<Cavity>& cavities, bool learn, Edges& edges) {
  for (Index k = 1; k < count(terms_); ++k) {
    update(terms_[k], learn, [](Index, Gaussian) { return Cavity(); });
  }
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
  for (const EffectTerm& term : terms_) {
    if (term.table.prior_variance > 0) tables.push_back(term.table);
  }
  return tables;
}

}  // namespace fuserec
