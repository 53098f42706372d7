// The factor stage's link as a broken line, which vectorises:
//
//   link(x) ~ intercept + slope x + sum_k turn_k max(x, knot_k).
#pragma once

#include "factors/factor_predictor.h"

namespace fuserec {

struct RoughLink {
  static constexpr int kMostKnots = 12;

  RoughLink() = default;  // Zero everywhere.
  explicit RoughLink(const FactorPredictor& factors);

  float intercept = 0;
  float slope = 0;
  float knot[kMostKnots] = {};
  float turn[kMostKnots] = {};
  bool straight = true;
  float steepest = 0;
  float error = 0;  // The most by which it misses the link.
};

}  // namespace fuserec
