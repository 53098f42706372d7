// A first look at the data, from which come default weights, their useful range, the prior's pooled variance
// and a starting point.
//
// With everything fused, an owner's gradient g in a coordinate of curvature h has E g^2 = h V + h^2 v, where
// V is the residual variance and v that of the true coefficients. Fusion pulls an outlying owner back with
// the force weight * n / 2, and a Laplace prior of variance v would pull with sqrt(2 / v) times the noise
// variance. Equating the two gives the default weight.
#pragma once

#include "fused/problem.h"
#include "support/execution.h"

namespace fuserec {

struct Pilot {
  Pilot(const Problem& problem, const Options& options, Execution& execution);

  // Whether it also serves a fit of the same data with these options.
  bool suits(const Problem& problem, const Options& options) const;

  // Without tau for L1, and with the caller's values where there are any.
  Weights weights(const Options& options) const;

  Precision precision;  // Of the problem, on which the weights' scale depends.
  bool brief;           // The caller leaves nothing to it, so it makes no light fit and `light` is `fused`.
  Weights defaults;
  Weights ceiling;
  std::vector<double> squares;  // Per item: the sum of its squared residuals under `light`.
  Coefficients fused;           // The fit with everything fused.
  Coefficients light;           // The L1 fit at the default weights, with independent ratings.
};

// The noise variance of a fit with this many free values, or `otherwise` if too few ratings are left over.
double residual_variance(const Problem& problem, const std::vector<double>& residual, Offset n_free,
                         double otherwise);

}  // namespace fuserec
