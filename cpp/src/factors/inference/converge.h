// Sweeps until the leave-one-out likelihood has settled, and returns the best sweep.
#pragma once

#include "factors/fit_factors.h"
#include "factors/inference/factor_fit.h"

namespace fuserec {

struct Converged {
  FactorModel model;
  double expected_error = 0;  // The mean square of the leave-one-out residuals, in the units of encode().
  float weakest_factor = 0;   // As in FactorFit.
};

Converged converge(FactorFit&& fit, const FactorOptions& options, Execution& execution);

}  // namespace fuserec
