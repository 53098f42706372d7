// One fit of the factor model at a fixed rank, as steps that a caller puts in order. docs/inference.md
// derives them, and sweep() is the usual order.
#pragma once

#include "factors/inference/side_fit.h"
#include "factors/likelihood/observations.h"

namespace fuserec {

// What all fits of the same data share, whatever their rank.
struct FactorInputs {
  const Dataset& data;
  const Graph& graph;
  const Shards& shards;
  // It has the scale of the ratings, and all that describes each side but the rows of its embedding.
  FactorModel blank;
  SideInputs users, items;
  std::vector<float> user_offsets;  // First guesses.
  std::uint64_t seed;
};

class FactorFit {
 public:
  // `warm` may be null.
  FactorFit(const FactorInputs& inputs, Index rank, bool with_factors, const FactorModel* warm,
            Execution& execution);

  // Passes the observations on to the edges, and learns the variances of noise and effects.
  void update_likelihood(bool learn) { observations_.send(learn); }
  // Each updates the rows of its side, and then their prior. The users' update gives the cavities, and so it
  // returns how well those predict the ratings.
  void update_items(bool learn);
  LeaveOneOutScore update_users(bool learn);

  LeaveOneOutScore sweep(bool learn) {
    update_likelihood(learn);
    update_items(learn);
    return update_users(learn);
  }

  double n_ratings() const { return n_ratings_; }  // In all shards.
  // The least share of a factor's prior variance that the ratings remove, on its less determined side.
  float weakest_factor() const;

  // Makes the state after the last update_users() the result.
  void keep();
  // The result, for complete_factors().
  FactorModel finish() &&;

 private:
  void start_messages(Index chunk, const Messages& messages, bool is_warm);
  float variance_share() const;

  const Graph& graph_;
  const Shards& shards_;
  FactorModel model_;
  const FitShape shape_;
  SideFit users_, items_;
  Observations observations_;
  double n_ratings_ = 0;
  std::vector<Index> sample_;    // Of the edges,
  std::vector<Cavity> sampled_;  // and their latest cavities.
};

}  // namespace fuserec
