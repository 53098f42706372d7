// On a discrete scale, a prediction is the mean of a distribution that gives every level some chance. So it
// must stay strictly inside the scale. Within a margin of each end, it bends away to approach that end
// exponentially.
#pragma once

#include <algorithm>
#include <cmath>

#include "data/dataset.h"

namespace fuserec {

// In the units of Dataset::ratings.value. The default changes nothing.
struct SoftLimits {
  double low = 0, low_margin = 0;
  double high = 0, high_margin = 0;

  // It rises, and so keeps any order. Its slope is 1 where a margin begins.
  double operator()(double value) const {
    constexpr double kDeepest = -20;  // Further out, rounding would reach the end.
    if (low_margin > 0 && value < low + low_margin)
      return low + low_margin * std::exp(std::max((value - low) / low_margin - 1, kDeepest));
    if (high_margin > 0 && value > high - high_margin)
      return high - high_margin * std::exp(std::max((high - value) / high_margin - 1, kDeepest));
    return value;
  }
};

// A margin is an eighth of a step of the scale. It is less if the mean rating lies near that end, so that a
// rare level can still get a small chance.
inline SoftLimits soft_limits_of(const Dataset& data, Index n_levels) {
  const double low = (data.lowest - data.centre) / data.scale,
               high = (data.highest - data.centre) / data.scale;
  const auto margin = [&](double to_mean) {
    return std::clamp(to_mean / 5, 0.0, (high - low) / (n_levels - 1) / 8);
  };
  return {low, margin(data.mean_value - low), high, margin(high - data.mean_value)};
}

}  // namespace fuserec
