#pragma once

#include "factors/prior/covariates.h"

namespace fuserec {

// Turns the prior of a row without ratings, in `mean` and `variance`, into that of one with this degree and
// embedding.
void history_prior(const FactorSide& side, const double* features, SparseRow sparse_features, Index degree,
                   const float* embedding, float* mean, float* variance);

}  // namespace fuserec
