// Expectation propagation over a batch's ratings alone, with all learned variances and regressions held
// fixed.
//
// The model keeps a row's posterior mean w, but not its covariance. That is rebuilt from the row's earlier
// ratings, as the inverse of
//
//   A = inverse(prior variance) + sum x x' / var(error),
//
// and N(w, inverse(A)) then stands in for the prior and all those ratings together. Two things shift its
// mean, each by inverse(A) times a gradient: the prior mean has moved, as it depends on the row's features
// and on what it rated, and a rating that was replaced takes back its pull. The new ratings are then heard as
// in the fit (factors/inference/row_update.h), by users and items in turn.
//
// So a row that the batch does not touch keeps its bits, and with the other side fixed the step is exact.
#pragma once

#include "factors/factor_model.h"
#include "update/merge.h"

namespace fuserec {

// The model must have no effects, and no pair may repeat in either data.
FactorModel update_factors(const FactorModel& earlier_model, const Dataset& earlier, const Merged& merged,
                           Execution& execution);

}  // namespace fuserec
