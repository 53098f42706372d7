// The two passes over the ratings that a term needs. Rows have `width` numbers: 1, or a multiple of 4.
#pragma once

#include "fuserec/data.h"
#include "support/kernel.h"

namespace fuserec {

inline Index padded_width(Index width) { return width <= 1 ? width : (width + 3) / 4 * 4; }

// residual[r] -= coefficients[owner[r]] . features[partner[r]], for r in [0, n) with an owner.
FUSEREC_KERNEL(void, subtract_term,
               (const Index* owner, const Index* partner, Index n, const double* coefficients,
                const double* features, Index width, double* residual));

// total = the sum of factor[r] features[partner[r]] over the n listed ratings.
FUSEREC_KERNEL(void, sum_features,
               (const Index* ratings, Index n, const Index* partner, const double* factor,
                const double* features, Index width, double* total));

}  // namespace fuserec
