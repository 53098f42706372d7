// Makes the predictions of a finished fit agree with its leave-one-out results.
#pragma once

#include "factors/inference/side_fit.h"

namespace fuserec {

// The model keeps no covariances. This is the factor on its variances with which they add up to the exact
// variance of a sample of edges. It is at most 1, as the errors of a row's entries cancel each other in part.
float variance_share(const Graph& graph, const SideFit& users, const SideFit& items,
                     const LargeVector<Cavity>& cavities);

// Sets the bias, which gives the leave-one-out residuals a mean of zero, and the overlap of the two cold
// shifts. Then sets the gains on the variances, with which 90% intervals cover 90% for known and for new
// users and items.
void calibrate(const Dataset& data, FactorModel& model, Execution& execution);

}  // namespace fuserec
