// Makes the predictions of a finished fit agree with its leave-one-out results.
#pragma once

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "support/execution.h"

namespace fuserec {

// Sets the bias, which gives the leave-one-out residuals a mean of zero, and the overlap of the two cold
// shifts. Then sets the gains on the variances, with which 90% intervals cover 90% for known and for new
// users and items.
void calibrate(const Dataset& data, FactorModel& model, Execution& execution);

}  // namespace fuserec
