// The sparse covariates of a regression: levels, tags and words. Each operation costs their non-zeros times
// the outputs. Their weights are the rows from `first` on in the regression's panels.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "linalg/panel.h"

namespace fuserec {

class SparseCovariates {
 public:
  SparseCovariates() = default;
  SparseCovariates(const Side& data, Index first, Index n_outputs, Execution& execution);

  bool empty() const { return by_row_.cols == 0; }

  // Adds the rows [begin, end) of X weights to `out`.
  void add_product(Index begin, Index end, const Panel& weights, float* out) const;
  // Writes X't, or the same with the squares of X, into the weights' rows of `out`.
  void transposed_product(const Panel& t, bool squared, Panel& out, Execution& execution) const;

  // One round of belief propagation for the weights' posterior variances. With more words than rows, a row
  // tells little about one of its words, because all its others are uncertain too. So their variance counts
  // as noise in that row. This is exact for one category, and close for words that are weakly correlated.
  void update_variances(const Panel& precision, const Panel& prior_precision, Panel& variance,
                        const Shards& shards, Execution& execution);
  // Adds the variance that the rows [begin, end) of X weights have, given all other rows.
  void add_variance(Index begin, Index end, float* out) const;

 private:
  Index first_ = 0;
  SparseMatrix by_row_, by_column_;  // Only rows with ratings have entries.
  Panel marginal_;                   // Per row, the sum of x^2 times the weight's posterior variance,
  Panel cavity_;                     // and the same with the variance that the weight has without the row.
};

}  // namespace fuserec
