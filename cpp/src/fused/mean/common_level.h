// The common level of each coordinate of alpha and beta, which fusion does not penalise.
//
// With every user fused and every item fused, the mean is a regression on [y_j, x_i]. Its null directions
// (the two constants trade off, as do the levels of a category) change neither fit nor penalty in any model,
// so the coefficients are made unique by giving their column means the least norm.
//
// With G the regression's Gram matrix and a tiny ridge r, the map r (G + r)^-1 keeps the null directions and
// all but removes the others, so a power of it projects on them. That takes one Cholesky factor, which is
// many times cheaper than G's eigenvectors, and can be interrupted.
#pragma once

#include <vector>

#include "fused/mean/design.h"
#include "support/execution.h"

namespace fuserec {

class CommonLevel {
 public:
  CommonLevel(const Dataset& data, Execution& execution);

  Index size() const { return count(scale_); }
  // The least-squares level for x, the products of the features with a target.
  std::vector<double> solve(std::vector<double> x, Execution& execution) const;

  // Sets zeros to the least-squares fit with everything fused.
  void fit(Coefficients& coefficients, Execution& execution) const;

  void normalise(const Design& design, Coefficients& coefficients, Execution& execution) const;

 private:
  // x becomes (G + r)^-1 x.
  void divide(std::vector<double>& x, Execution& execution) const;
  std::vector<double> null_part(const std::vector<double>& x, Execution& execution) const;
  void shift(const std::vector<double>& level, double sign, Coefficients& coefficients) const;

  std::vector<double> scale_;    // Of the features, which gives G a unit diagonal.
  Matrix factor_;                // Of G + r, in its lower triangle.
  std::vector<double> moments_;  // The scaled features' products with the ratings.
};

}  // namespace fuserec
