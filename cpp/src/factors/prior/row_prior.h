// The prior of each row of one side: w ~ N(covariates' weights, scale diag(variance)), all of it learned. The
// scale is the row's own, which gives the prior heavy tails.
//
// A row whose prior for an entry was N(m, s), and whose posterior is N(w, c), has ratings whose
// log-likelihood in m has the slope g = (w - m) / s and the curvature h = (1 - c / s) / s. These drive the
// regression, and the variances by MacKay's rule, variance <- sum (variance g)^2 / sum (variance h).
//
// This is automatic relevance determination: the variance of a factor that the ratings do not need falls
// towards zero, which prunes it.
//
// As with ratings, a row must not explain itself. If the regression predicts p with variance V, the row gets
// the prior N(p - V g, variance + V), which is what the other rows alone would predict.
#pragma once

#include <vector>

#include "factors/inference/row_update.h"
#include "factors/prior/covariates.h"
#include "factors/prior/regression.h"

namespace fuserec {

class RowPrior {
 public:
  RowPrior(const Side& data, const FactorSide& side, const Grid<float>& embedding,
           std::vector<float> first_variance, const Shards& shards, Execution& execution);

  // Per row.
  Panel mean, variance;

  // Takes the variances of an earlier fit, and regresses its vectors on the present covariates.
  void resume(const FactorSide& warm);

  // A factor's variance also adds to that of every rating, times the other side's uncertainty in that factor.
  // `as_noise` has the sums of those two products per entry. If it is empty, only the weights are learned.
  void learn(const Panel& posterior_mean, const Panel& posterior_variance,
             const std::vector<NoiseGradient>& as_noise);
  void store(FactorSide& side) const;
  // Per entry, the share of its prior variance that an average row's ratings remove.
  const std::vector<float>& determined() const { return determined_; }

 private:
  // Per entry, sums over rows.
  enum Total { kSquares, kDetermined, kExplained, kTotals };

  void add_row(Index row, const float* posterior_mean, const float* posterior_variance, bool with_scale,
               float* totals);
  void learn_variances(const Grid<float>& parts, const std::vector<NoiseGradient>& as_noise);
  void predict();

  const Side& data_;
  const std::vector<Index>& degree_;
  const Shards& shards_;
  Execution& execution_;
  const std::vector<float> first_variance_;
  std::vector<float> shared_variance_;
  std::vector<float> determined_;
  std::vector<float> row_scale_;
  Regression regression_;
  Panel fitted_, slope_, precision_, curvature_;  // Per row: p, and what the regression takes.
};

}  // namespace fuserec
