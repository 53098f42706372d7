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

  // Call it once the side has its features. `lengths` is as in describe_history().
  void prepare(const Panel& embedding, const std::vector<float>& lengths, Index other_interactions,
               Index width, float offset_variance, bool with_factors);
  void start_cold(std::uint64_t seed);
  void start_warm(const FactorSide& warm);

  // Updates every row from the other side's messages, and replaces those by this side's.
  void update_rows(const SideFit& other, Messages messages);
  void learn_prior(const SideFit& other, bool with_variances);

  // Copies the present posteriors and prior to the result, and back from it.
  void store();
  void restore();
  // Completes the result. Both sides must have been restored.
  void finish(const SideFit& other, float variance_share);

  // Per entry, the share of its prior variance that an average row's ratings remove.
  const std::vector<float>& determined() const { return prior_->determined(); }

  Index size() const { return size_; }
  const Panel& mean() const { return mean_; }
  const Panel& variance() const { return variance_; }
  const Panel& design() const { return design_; }

 private:
  void refresh_design(Index row);
  std::vector<float> mean_variance() const;

  const Side& data_;
  const Adjacency& adjacency_;
  const Index rank_;
  FactorSide& side_;
  Execution& execution_;
  Index size_ = 0;  // Of a row's vector.
  bool with_factors_ = true;
  Panel mean_, variance_, design_;
  std::vector<NoiseGradient> noise_gradient_;
  std::optional<RowPrior> prior_;
  PerThread<RowScratch> scratch_;
};

}  // namespace fuserec
