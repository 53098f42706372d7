#pragma once

#include <cmath>

#include "fused/problem.h"

namespace fuserec {

// Independence is worth this many times the pseudo-ratings of a variance.
inline constexpr double kOffDiagonalPrior = 10;

// One rater's share of the prior on an entry:  linear v - logarithmic log v + quadratic/2 v^2.
struct Prior {
  double linear = 0, logarithmic = 0, quadratic = 0;

  Prior(const Weights& weights, bool diagonal, Index n_raters) {
    const double share = weights.prior / n_raters;
    if (diagonal) {
      logarithmic = 0.5 * share;
      linear = logarithmic * weights.pooled_variance;
    } else {
      quadratic = kOffDiagonalPrior * share * square(weights.pooled_variance);
    }
  }
  double value(double v) const {
    return (linear + 0.5 * quadratic * v) * v - (logarithmic > 0 ? logarithmic * std::log(v) : 0);
  }
  struct Derivatives {
    double slope, curvature;
  };
  Derivatives at(double v) const {
    const double inverse = logarithmic > 0 ? 1 / v : 0;
    return {linear + quadratic * v - logarithmic * inverse, quadratic + logarithmic * square(inverse)};
  }

  // Most raters have the shared value.
  double total(const double* z, Index p, double shared) const {
    const double of_shared = value(shared);
    double sum = 0;
    for (Index k = 0; k < p; ++k) sum += z[k] == shared ? of_shared : value(z[k]);
    return sum;
  }
};

}  // namespace fuserec
