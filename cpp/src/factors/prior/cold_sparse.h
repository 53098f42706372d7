// What levels, tags and words add to the prior of a row without ratings.
//
// They are regressed on what the dense features leave. There may be more of them than rows, so the fit is
// judged by its leave-one-out predictions: those give the variance, and scale down weights that do not hold
// up.
#pragma once

#include <vector>

#include "factors/prior/covariates.h"
#include "linalg/panel.h"

namespace fuserec {

// `share` is each row's share of the rated pairs. The prior from dense features must be in `side`. Returns,
// per row, the part of its prediction that it owes to itself, which a new row would not get. That is empty
// without sparse features.
Panel fit_cold_sparse(const Side& data, const std::vector<float>& share, FactorSide& side,
                      Execution& execution);

}  // namespace fuserec
