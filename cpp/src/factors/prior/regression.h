// Bayesian ridge regressions of many outputs on the same covariates, each row and output with a precision of
// its own. The cost is linear in the covariates: conjugate gradients move the weights, and their posterior
// variances are taken one weight at a time.
//
// The prior variance of a weight is (its group's, for that output) x (its covariate's, over all outputs).
// Both are learned by MacKay's rule, sum of squared weights / sum of (1 - posterior / prior variance), so a
// useless covariate drops out.
#pragma once

#include <vector>

#include "linalg/panel.h"

namespace fuserec {

class Regression {
 public:
  Regression() = default;

  // group_end has the end of each group of columns. The first group is the constant. `output_variance` is the
  // rough size of each output.
  Regression(Panel covariates, std::vector<Index> group_end, const std::vector<float>& output_variance,
             Execution& execution);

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
  const Panel& weights() const { return weights_; }

 private:
  float prior(Index group, Index column, Index output) const {
    return group_prior_(group, output) * relevance_[column];
  }
  Panel prior_precision() const;
  Panel inverse_diagonal(const Panel& precision, Execution& execution) const;

  Panel covariates_, squares_;
  std::vector<Index> group_end_;
  std::vector<float> group_norm_;  // The mean squared length of a row's covariates.
  Index n_outputs_ = 0;
  Panel weights_, variance_;
  Panel group_prior_;
  std::vector<float> relevance_;
};

}  // namespace fuserec
