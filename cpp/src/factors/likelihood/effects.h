// Random effects of context, and of pairs that are rated more than once.
//
// Each context column has an effect per level, per user and level, and per item and level. Where pairs
// repeat, a pair has an effect too, and one per level. Each table learns its variance, so idle ones vanish.
// They stand between the ratings and the edges: an edge sees its pair's ratings, less their effects, as one
// observation.
#pragma once

#include <vector>

#include "data/graph.h"
#include "factors/inference/edges.h"
#include "factors/likelihood/effect_table.h"

namespace fuserec {

// Sums over cells, for MacKay's rule: of the squared effect, and of the share of its prior variance that the
// ratings remove.
struct VarianceEvidence {
  double squares = 0, determined = 0;
  void operator+=(const VarianceEvidence& other) {
    squares += other.squares;
    determined += other.determined;
  }
};

// Updates a cell's effect and its ratings. `base` is what the term carries beside the table's effect. The
// table takes in its product variance, as the product of two means cannot.
VarianceEvidence update_cell(EffectTerm& term, Index cell, Gaussian pooled, Cavity base,
                             RatingBeliefs& beliefs);

class Effects {
 public:
  Effects(const Dataset& data, const Graph& graph, const FactorModel* warm, const Shards& shards,
          Execution& execution);

  // Without effects, a rating is an edge and nothing below is needed.
  bool empty() const { return terms_.empty(); }

  RatingBeliefs beliefs;

  // Brings the latent values up to date with the edges.
  void receive(const LargeVector<Cavity>& cavities);
  // Updates the effects from the observations, and gives the edges their targets.
  void send(const LargeVector<Cavity>& cavities, bool learn, Edges& edges);

  std::vector<EffectTable> tables() const;

 private:
  void add_term(const Dataset& data, EffectTable kind, const FactorModel* warm);
  template <class Base>
  void update(EffectTerm& term, bool learn, Base base);

  const Shards& shards_;
  Execution& execution_;
  // The first has a cell per edge, and carries the edge's own value beside the pair's effect.
  std::vector<EffectTerm> terms_;
  std::vector<Index> edge_of_cell_;
};

}  // namespace fuserec
