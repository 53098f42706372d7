// The users, or the items, while the factor stage is fitted.
#pragma once

#include "data/graph.h"
#include "factors/inference/row_update.h"
#include "factors/prior/row_prior.h"

namespace fuserec {

// What all fits of one side share, whatever their rank.
struct SideInputs {
  const Side& data;
  const Adjacency& adjacency;
  Grid<float> embedding;
  float offset_variance;     // A first guess.
  const Shards& row_shards;  // Over which the side's rows are spread. Every shard has all items.
};

// The sizes of one fit. Without `with_factors` the factors start pruned, which leaves offsets and effects.
struct FitShape {
  Index rank;
  bool with_factors;
  Index width;  // Of both sides' panels.
};

class SideFit {
 public:
  // `side` has the side's features and degrees, and receives the results.
  SideFit(const SideInputs& inputs, FitShape shape, Index other_interactions, FactorSide& side,
          const Shards& shards, Execution& execution);

  // Only the side that is updated second needs a cold start.
  void start_cold(const std::vector<float>& offsets, std::uint64_t seed);
  void start_warm(const FactorSide& warm);

  // What update_row() needs, to update rows from the other side's messages.
  RowLayout layout(const SideFit& other, Messages messages, float noise_gain);
  // Updates the rows of one of the adjacency's chunks, whose edges must all lie in this shard.
  void update_chunk(const RowLayout& layout, Index chunk, int thread);
  // Updates every row, from its edges in all shards.
  void update_rows(const RowLayout& layout);
  void learn_prior(const SideFit& other, bool with_variances);

  // Copies the present posteriors and prior to the result.
  void store();

  // Per entry, the share of its prior variance that an average row's ratings remove.
  const std::vector<float>& determined() const { return prior_.determined(); }

  Index size() const { return size_; }
  const Panel& mean() const { return mean_; }
  const Panel& variance() const { return variance_; }
  const Panel& design() const { return design_; }

 private:
  Row problem(Index row);
  void finish_row(const RowLayout& layout, Index row, RowScratch& scratch);
  void update_shared_rows(const RowLayout& layout, const Index* rows, Index n);
  void refresh_design();

  const SideInputs& inputs_;
  const Adjacency& adjacency_;
  const FitShape shape_;
  const Index size_;  // Of a row's vector.
  FactorSide& side_;
  const Shards& shards_;
  Execution& execution_;
  const double n_edges_;  // In all shards.
  Panel mean_, variance_, design_;
  std::vector<float> other_variance_;  // Its mean over the edges.
  std::vector<NoiseGradient> noise_gradient_;
  RowPrior prior_;
  PerThread<RowScratch> scratch_;
};

}  // namespace fuserec
