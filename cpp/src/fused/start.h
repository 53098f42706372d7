#pragma once

#include "fused/pilot.h"
#include "fused/problem.h"

namespace fuserec {

// Where a solver starts: at `warm` if there is one, else at the pilot's fit with a diagonal precision.
// `warm_data` is what `warm` was fitted on.
FusedState starting_point(const Problem& problem, const Options& options, const Pilot& pilot,
                          const Weights& weights, const FusedState* warm, const Dataset* warm_data,
                          Execution& execution);

}  // namespace fuserec
