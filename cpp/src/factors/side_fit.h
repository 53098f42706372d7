// The users, or the items, while the factor stage is fitted.
#pragma once

#include <optional>

#include "factors/graph.h"
#include "factors/row_prior.h"
#include "factors/row_update.h"

namespace fuserec {

// What of the prior an update learns.
enum class Learning { nothing, weights, everything };

class SideFit {
 public:
  // `side` has its features and traits already, and receives the results.
  SideFit(const Side& data, const Adjacency& adjacency, Index rank, FactorSide& side, Execution& execution);

  // `lengths` is as in describe_history(). All panels get the given width.
  void prepare(const Panel& embedding, const std::vector<float>& lengths, Index other_traits, Index width);
  void start_cold(std::uint64_t seed);
  void start_warm(const FactorSide& warm);

  // Updates every row. `layout` brings the edges and the damping.
  void update(const SideFit& other, RowLayout layout, Learning learning);
  void finish(const SideFit& other);

  Index size() const { return size_; }
  const Panel& mean() const { return mean_; }
  const Panel& design() const { return design_; }

 private:
  void refresh_design(Index row);

  const Side& data_;
  const Adjacency& adjacency_;
  const Index rank_;
  FactorSide& side_;
  Execution& execution_;
  Index size_ = 0;  // Of a row's vector.
  Panel mean_, variance_, design_;
  std::optional<RowPrior> prior_;
  PerThread<RowScratch> scratch_;
};

}  // namespace fuserec
