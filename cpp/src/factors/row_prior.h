// The prior of each row of one side: w ~ N(covariates' weights, diag(variance)), all of it learned.
//
// A row whose prior for an entry was N(m, s), and whose posterior is N(m + step, c), has ratings whose
// log-likelihood in m has the slope g = step / s and the curvature h = (1 - c / s) / s. These drive the
// regression. As with ratings, a row must not explain itself: if the regression predicts p with variance V,
// the row gets the prior N(p - V g, variance + V), which is what the other rows alone would predict.
#pragma once

#include <vector>

#include "factors/covariates.h"
#include "factors/regression.h"

namespace fuserec {

class RowPrior {
 public:
  RowPrior(const Side& data, const FactorSide& side, std::vector<float> first_variance, Execution& execution);

  // Per row.
  Panel mean, variance;
  Panel step;  // For the row's update to write.

  // Takes the variances of an earlier fit, and regresses its vectors on the present covariates.
  void resume(const FactorSide& warm);
  // The posterior means follow their priors.
  void learn(const Panel& posterior_variance, bool with_variances, Panel& posterior_mean);
  void store(FactorSide& side) const;
  const Panel& covariates() const { return regression_.covariates(); }

 private:
  void learn_variances(const std::vector<float>& squares, const std::vector<float>& determined);
  void predict(const Panel* posterior_variance = nullptr, Panel* posterior_mean = nullptr);

  const Side& data_;
  Execution& execution_;
  const std::vector<float> first_variance_;
  std::vector<float> shared_variance_;
  std::vector<float> row_scale_;
  Regression regression_;
  Panel fitted_, precision_, curvature_;
};

// Learns the prior of rows without ratings from the posteriors of those with, and gives it to them.
void fit_cold_prior(const Side& data, FactorSide& side, Execution& execution);

}  // namespace fuserec
