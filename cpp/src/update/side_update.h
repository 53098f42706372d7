// The users, or the items, while a batch is heard. update/update_factors.h has the maths.
#pragma once

#include <vector>

#include "factors/inference/row_update.h"
#include "factors/likelihood/likelihood.h"
#include "fuserec/insight.h"
#include "update/merge.h"

namespace fuserec {

// The batch's ratings as edges, and the messages on them.
struct NewEdges {
  std::vector<Index> rating;  // Rows of the merged data.
  Edges edges;
  std::vector<Cavity> cavities;
};

// What both sides read.
struct UpdateInputs {
  const Dataset& earlier;
  const Merged& merged;
  const FactorModel& start;  // From grown_factors().
  Execution& execution;
  std::vector<float> held_noise;  // From held_noises().
};

// Per merged rating, the noise variance of the Gaussian that stands in for it. It is 0 for those of the
// batch.
std::vector<float> held_noises(const FactorModel& start, const Dataset& earlier, const Merged& merged,
                               Execution& execution);

class SideUpdate {
 public:
  // `side` has its new degrees and embeddings, and receives the results.
  SideUpdate(const UpdateInputs& inputs, Role role, const std::vector<Index>& new_ratings, FactorSide& side);

  // Moves the prior means by the pull of the ratings that were replaced. Call it before any row is updated.
  void take_back(const SideUpdate& other);
  // Writes the message of a row that has not heard the batch yet, and the edge's first cavity.
  void start_message(Index rating, const SideUpdate& other, Edge& edge, Cavity& cavity) const;
  // Updates the touched rows from the other side's messages, and replaces those by this side's.
  void update_rows(const SideUpdate& other, NewEdges& batch);
  // `evidence` is per new edge.
  void learn_noise_scales(const std::vector<NoiseEvidence>& evidence);

 private:
  struct Scratch {
    RowScratch row;
    std::vector<Index> others, positions;
    std::vector<Edge> edges;
    std::vector<float> held;
  };

  void set_prior(Index k);
  void accumulate_held(Index row, const SideUpdate& other, Scratch& scratch) const;

  const UpdateInputs& inputs_;
  const Role role_;
  const Side& data_;
  const std::vector<Index>& owner_;  // Per merged rating.
  const FactorSide& start_;
  FactorSide& side_;
  const Index rank_, size_;
  const Buckets new_edges_;
  std::vector<Index> touched_, place_;       // The rows that move, and each row's place among them or -1.
  Grid<float> prior_mean_, prior_variance_;  // Per touched row.
  std::vector<float> typical_variance_;  // Per row: what its uncertainty adds to that of an earlier rating.
  Panel mean_, variance_, design_;
};

}  // namespace fuserec
