// The prior of each row of one side: w ~ N(covariates' weights, scale diag(variance)), all of it learned. The
// scale is the row's own, which gives the prior heavy tails.
//
// A row whose prior for an entry was N(m, s), and whose posterior is N(w, c), has ratings whose
// log-likelihood in m has the slope g = (w - m) / s and the curvature h = (1 - c / s) / s. These drive the
// regression, and the variances by MacKay's rule, variance <- sum (variance g)^2 / sum (variance h).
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
  RowPrior(const Side& data, const FactorSide& side, std::vector<float> first_variance, Execution& execution);

  // Per row.
  Panel mean, variance;

  // Takes the variances of an earlier fit, and regresses its vectors on the present covariates.
  void resume(const FactorSide& warm);

  // A factor's variance also adds to that of every rating, times the other side's uncertainty in that factor.
  // `as_noise` has the sums of those two products per entry. If it is empty, only the weights are learned.
  void learn(const Panel& posterior_mean, const Panel& posterior_variance,
             const std::vector<NoiseGradient>& as_noise);
  // From now on, a factor of which the ratings determine next to nothing loses this share of its variance in
  // each step. MacKay's rule alone would leave it in place, to stand in for noise and to fit it.
  void fade_idle_factors(Index rank, float fading) { std::fill_n(fading_.begin() + 1, rank, fading); }
  void store(FactorSide& side) const;

 private:
  // Per entry, sums over rows.
  enum Total { kSquares, kDetermined, kExplained, kTotals };

  void hear_row(Index row, const float* posterior_mean, const float* posterior_variance, bool with_scale,
                float* totals);
  void learn_variances(const Grid<float>& parts, const std::vector<NoiseGradient>& as_noise);
  void predict();

  const Side& data_;
  Execution& execution_;
  const std::vector<float> first_variance_;
  std::vector<float> shared_variance_;
  std::vector<float> fading_;
  std::vector<float> row_scale_;
  Regression regression_;
  Panel fitted_, slope_, precision_, curvature_;  // Per row: p, and what the regression takes.
};

}  // namespace fuserec
