// The common level of each coordinate of alpha and beta, which fusion does not penalise.
//
// With every user fused and every item fused, the mean is a regression on [y_j, x_i]. Its null directions
// (the two constants trade off, as do the levels of a category) change neither fit nor penalty in any model,
// so the coefficients are made unique by giving their column means the least norm.
#pragma once

#include <vector>

#include "fused/problem.h"

namespace fuserec {

class CommonLevel {
 public:
  explicit CommonLevel(const Problem& problem);

  // The least-squares fit with everything fused.
  Coefficients fused_fit() const;

  void normalise(Coefficients& coefficients) const;

 private:
  // The sum over the eigenvectors v of  v gain(eigenvalue) v'x.
  template <class Gain>
  std::vector<double> filter(const std::vector<double>& x, Gain gain) const;
  void shift(const std::vector<double>& level, Coefficients& coefficients) const;

  const Problem& problem_;
  // The Gram matrix, scaled to a unit diagonal, by its eigenvectors.
  std::vector<double> scale_;
  Matrix eigenvectors_;
  std::vector<double> eigenvalues_;
  std::vector<double> moments_;  // The scaled features' products with the target.
};

}  // namespace fuserec
