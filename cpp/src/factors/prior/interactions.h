// Which features of one side the rows of the other side get a preference over.
//
// Each costs time, so they are chosen by a score test of their variance component. Let e be what shrunken
// offsets leave, and x the feature. If users do not differ in their liking of it, the sum of x e x' e' over
// all pairs of one user's ratings has mean zero. That sum over its standard error is the feature's relevance.
#pragma once

#include <vector>

#include "factors/prior/covariates.h"
#include "support/execution.h"

namespace fuserec {

// At most `most` features of `described`, the most relevant first. `owners` is the other side, and `partner`
// gives the described row of each rating.
std::vector<Index> choose_interaction_features(const Side& described, const FactorSide& side,
                                               const Side& owners, const std::vector<Index>& partner,
                                               const std::vector<float>& residual, Index most,
                                               Execution& execution);

}  // namespace fuserec
