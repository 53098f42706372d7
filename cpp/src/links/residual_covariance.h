// Two leave-one-out residuals of a user are not independent, even if the factor model is right: each rating
// helps to predict the other. Let x_a be what the user's vector is multiplied by for rating a, divided by the
// standard deviation of all else in that rating. The vector then has the posterior covariance
// C = inverse(inverse(prior variance) + sum x x'), and the standardised residuals have
//
//   cov(e_a, e_b) = -h_ab / sqrt((1 - h_aa) (1 - h_bb)),       h_ab = x_a'C x_b.
//
// Taken for correlation, this would make similar items repel and opposite ones attract. Minus that covariance
// is also the partial correlation of the two ratings that the factors imply.
#pragma once

#include "factors/factor_model.h"
#include "links/candidate_pairs.h"
#include "support/buffer.h"
#include "support/execution.h"

namespace fuserec {

// Per pair, h_ab / sqrt((1 - h_aa) (1 - h_bb)).
Buffer<float> implied_correlations(const FactorModel& model, const Dataset& data, const CandidatePairs& pairs,
                                   Execution& execution);

}  // namespace fuserec
