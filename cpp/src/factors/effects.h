// Random effects of context, and of pairs that are rated more than once.
//
// Each context column has an effect per level, per user and level, and per item and level. Where pairs
// repeat, a pair has an effect too, and one per level. Each table learns its variance, so idle ones vanish.
// They are fitted by expectation propagation with one number per cell, and stand between the ratings and the
// edges: an edge sees its pair's ratings, less their effects, as one observation.
#pragma once

#include <vector>

#include "factors/factor_model.h"
#include "factors/graph.h"
#include "factors/row_update.h"

namespace fuserec {

struct Gaussian {
  float mean = 0;
  float variance = 0;
};

struct Effect : Gaussian {
  bool rated = false;  // If the cell has no ratings, this is the prior.
};

inline bool is_per_pair(const EffectTable& table) { return table.by_user && table.by_item; }

// A table's effect on a pair in a context, which is null if unknown.
Effect find_effect(const EffectTable& table, const Dataset& data, Index user, Index item,
                   const Index* context);

class Effects {
 public:
  Effects(const Dataset& data, const Graph& graph, const FactorModel* warm, Execution& execution);

  // Without effects, a rating is an edge and the two calls below are not needed.
  bool empty() const { return terms_.empty(); }

  // Per rating: what all other ratings say of its latent value, and the observation that stands in for it.
  std::vector<Gaussian> latent;
  std::vector<Gaussian> observed;

  // Brings `latent` up to date with the edges.
  void receive(const std::vector<Cavity>& cavities);
  // Updates the effects from `observed`, and gives the edges their targets.
  void send(const std::vector<Cavity>& cavities, bool learn, std::vector<Edge>& edges);

  std::vector<EffectTable> tables() const;

 private:
  struct Term {
    EffectTable table;
    Buckets ratings;                // Per cell.
    std::vector<Gaussian> message;  // Per rating: the cell's effect, were that rating left out.
  };

  void add_term(const Dataset& data, EffectTable table, const FactorModel* warm);
  Gaussian pooled(const Term& term, Index cell) const;
  void pass_on(Term& term, Index cell, Gaussian prior);
  template <class Baseline>
  void update(Term& term, bool learn, Baseline baseline);

  Execution& execution_;
  // The first has a cell per edge, and carries the edge's own value beside the pair's effect.
  std::vector<Term> terms_;
  std::vector<Index> edge_of_cell_;
};

}  // namespace fuserec
