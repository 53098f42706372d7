// The users, or the items, while the factor stage is fitted.
#pragma once

#include <optional>

#include "data/graph.h"
#include "factors/inference/row_update.h"
#include "factors/prior/row_prior.h"

namespace fuserec {

class SideFit {
 public:
  // `side` receives the results.
  SideFit(const Side& data, const Adjacency& adjacency, Index rank, FactorSide& side, Execution& execution);

  // Once the side has its features and interaction features. `lengths` is as in describe_history().
  void prepare(const Panel& embedding, const std::vector<float>& lengths, Index other_interactions,
               Index width);
  void start_cold(std::uint64_t seed);
  void start_warm(const FactorSide& warm);

  void update_rows(const SideFit& other, Messages messages);
  void learn_prior(const SideFit& other, bool with_variances);
  void fade_idle_factors(float fading) { prior_->fade_idle_factors(rank_, fading); }
  // The result is the mean of the vectors over the calls.
  void add_to_result();
  // Returns what fit_cold_prior() does.
  float finish(const SideFit& other, float variance_share);

  Index size() const { return size_; }
  const Panel& mean() const { return mean_; }
  const Panel& variance() const { return variance_; }
  const Panel& design() const { return design_; }

 private:
  void refresh_design(Index row);

  const Side& data_;
  const Adjacency& adjacency_;
  const Index rank_;
  FactorSide& side_;
  Execution& execution_;
  Index size_ = 0;  // Of a row's vector.
  int n_averaged_ = 0;
  Panel mean_, variance_, design_;
  std::vector<NoiseGradient> misfit_;
  std::optional<RowPrior> prior_;
  PerThread<RowScratch> scratch_;
};

}  // namespace fuserec
