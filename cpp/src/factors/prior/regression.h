// Bayesian ridge regressions of many outputs on the same covariates, each row and output with a precision of
// its own. The cost is linear in the covariates: conjugate gradients move the weights, and their posterior
// variances are taken one weight at a time.
//
// The prior variance of a weight is (its group's, for that output) x (its covariate's, over all outputs).
// Both are learned by MacKay's rule, sum of squared weights / sum of (1 - posterior / prior variance), so a
// useless covariate drops out. Sparse covariates have only their group's.
#pragma once

#include <vector>

#include "factors/prior/sparse_covariates.h"
#include "linalg/panel.h"

namespace fuserec {

inline constexpr Index kRowsPerChunk = 256;  // In the parallel loops of a regression and of its callers.

class Regression {
 public:
  // group_end has the end of each group of columns. The first group is the constant. `output_variance` is the
  // rough size of each output. The sparse features of `with_sparse` follow as further groups. The rows
  // may be spread over shards.
  Regression(Panel covariates, std::vector<Index> group_end, const std::vector<float>& output_variance,
             Execution& execution, const Side* with_sparse = nullptr, const Shards& shards = kAlone);

  // Per row and output, `precision` is the curvature of the log-likelihood.
  void weigh(const Panel& precision, Execution& execution);
  // Moves the weights towards the posterior mean. `slope` is the derivative of the log-likelihood at the
  // present prediction. A `curvature` above the precision shortens the step, but leads to the same point.
  void improve(const Panel& slope, const Panel& curvature, int iterations, Execution& execution);
  void learn_prior(const std::vector<float>& output_variance);

  // Rows [begin, end) of the prediction, and of its variance.
  void predict(Index begin, Index end, float* mean) const;
  void predict_variance(Index begin, Index end, float* variance) const;

  const Panel& covariates() const { return covariates_; }
  const Panel& weights() const { return weights_; }  // Those of the dense covariates come first.
  Grid<float> dense_weights() const { return weights_between(0, n_dense_); }
  Grid<float> sparse_weights() const { return weights_between(n_dense_, weights_.rows()); }

 private:
  float prior(Index group, Index column, Index output) const {
    return group_prior_(group, output) * relevance_[column];
  }
  float expected_share(Index group) const;
  Panel prior_precision() const;
  Panel inverse_diagonal(const Panel& precision, Execution& execution) const;
  Grid<float> weights_between(Index begin, Index end) const;
  // The rows [begin, end) of X weights. And X't, or the same with the squares of X.
  void multiply(Index begin, Index end, const Panel& weights, float* out) const;
  Panel multiply_transposed(const Panel& t, bool squared, Execution& execution) const;
  // X' diag(curvature) X direction.
  Panel curved(const Panel& direction, const Panel& curvature, Execution& execution) const;

  // The rows [begin, end) of the squares of the dense covariates.
  void write_squares(Index begin, Index end, float* out) const;

  const Shards& shards_;
  Panel covariates_;
  Index n_dense_ = 0;
  SparseCovariates sparse_;
  std::vector<Index> group_end_;
  std::vector<float> group_norm_;  // The mean squared length of a row's covariates.
  Index n_outputs_ = 0;
  Panel weights_, variance_;
  Panel group_prior_;
  std::vector<float> relevance_;
};

}  // namespace fuserec
