// Expectation propagation can circle around its fixed point, or leave it. Four kinds of damping hold it
// there. A row's vector is never averaged with its last one. That one holds an influence of each rating which
// is no longer subtracted, so the leave-one-out score would stop being true.
#pragma once

#include <cmath>

#include "factors/likelihood/effect_table.h"

namespace fuserec {

// 1. The Gaussian that stands in for a rating moves this share of the way, in its natural parameters.
inline constexpr float kSiteStep = 0.7f;

inline Gaussian damped_site(Gaussian present, Gaussian wanted, float step) {
  const float kept = (1 - step) * wanted.variance, taken = step * present.variance,
              inverse = 1 / (kept + taken);
  return {(kept * present.mean + taken * wanted.mean) * inverse,
          present.variance * wanted.variance * inverse};
}

// 2. A noise variance moves half of the way, on the log scale. The cavities answer to it a sweep late, and
// the common noise and the two scales all answer to the same ratings.
inline float damped_variance(float present, float wanted) { return std::sqrt(present * wanted); }

// 3. A row's update holds the variance of each edge fixed, though it grows with the row's own factors. A row
// with thousands of edges overwhelms its prior, and would use that to load heavily on directions in which the
// other side is nearly unknown. So each edge adds a ridge: this share of the other side's variance. A
// variational update would add all of it. The share fades for rows with few edges, which their prior holds.
inline float ridge_share(Index n_edges) { return 0.15f * n_edges / (n_edges + 1000.0f); }

// 4. A row's own influence on the regression behind its prior is subtracted (factors/prior/row_prior.h). That
// correction moves half of the way, as the regression's weights take some sweeps to absorb the influence.

}  // namespace fuserec
