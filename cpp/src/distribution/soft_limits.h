// On a discrete scale, a prediction is the mean of a distribution that gives every level some chance. So it
// must stay strictly inside the scale. Within a margin of each end, it bends away and never reaches
// that end. On two levels it is a probability, and Platt's scaling of its log odds then calibrates it.
#pragma once

#include "data/dataset.h"
#include "factors/factor_model.h"

namespace fuserec {

// In the units of Dataset::ratings.value. The default changes nothing.
struct SoftLimits {
  double low = 0, low_margin = 0;
  double high = 0, high_margin = 0;
  double slope = 1, intercept = 0;  // Of the log odds.

  bool two_valued = false;

  // It rises, and so keeps any order.
  double operator()(double value) const;
  // What the scale leaves of a standard deviation, for this value before it is limited. On two levels the
  // mean settles it, and on more it cannot pass the range.
  double sd(double value, double unlimited) const;
};

// `factors` may be null, and then there is nothing to calibrate on.
SoftLimits fit_soft_limits(const Dataset& data, Index n_levels, const FactorModel* factors);

}  // namespace fuserec
