// Two corrections that make the predictive variances honest.
#pragma once

#include <vector>

#include "factors/inference/side_fit.h"

namespace fuserec {

// The exact variance of a sample of edges, over what the variances of single entries add up to.
float variance_share(const Graph& graph, const SideFit& users, const SideFit& items,
                     const LargeVector<Cavity>& cavities);

// The factor on the variances with which 90% intervals cover 90 to 91% of the leave-one-out residuals, as far
// as it keeps their standardised mean square near 1. It matters where a fit has stopped early.
float variance_gain(const std::vector<float>& residual, const std::vector<float>& sd);

}  // namespace fuserec
