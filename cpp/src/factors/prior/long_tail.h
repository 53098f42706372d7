// An item without ratings is one of two kinds. It may be newly launched, and then it is like the item of any
// rating (factors/prior/cold_prior.h). Or it lies in the long tail, so far out that chance has not brought it
// a rating yet. Then it is like the items that have just one, and those are often rated lower.
//
// By Good and Turing, the chance that a user's next rating goes to an unseen item of the tail is the share s
// of their ratings that are the only one of their item. If launches take a share pi of all ratings, an unseen
// item of theirs is from the tail with the chance s / (s + pi). The pair's latent value gains that chance
// times the gap between the two kinds, which is regressed on the item's features.
#pragma once

#include "data/graph.h"
#include "factors/prior/covariates.h"
#include "linalg/panel.h"

namespace fuserec {

// Call it after the cold priors are fitted. `user_design` is what the items' vectors are multiplied by.
void fit_long_tail(const Dataset& data, const Graph& graph, const Panel& user_design, FactorModel& model,
                   Execution& execution);

// The tail value of a row that the fit had no ratings of.
float cold_tail(const FactorSide& side, const FeatureRows& rows, Index row);

}  // namespace fuserec
