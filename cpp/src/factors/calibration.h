// Makes the predictions of a finished fit agree with its leave-one-out results.
#pragma once

#include "factors/inference/side_fit.h"

namespace fuserec {

// The model keeps no covariances. This is the factor on its variances with which they add up to the exact
// variance of a sample of edges. It is at most 1, as the errors of a row's entries cancel each other in part.
float variance_share(const Graph& graph, const SideFit& users, const SideFit& items,
                     const LargeVector<Cavity>& cavities);

// Sets the bias, which gives the leave-one-out residuals a mean of zero, and the gain on all variances, with
// which 90% intervals cover them as they should. Also sets the overlap of the two cold shifts.
void calibrate(FactorModel& model);

}  // namespace fuserec
