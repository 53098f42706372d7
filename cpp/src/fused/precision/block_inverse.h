// The inverse of one user's precision matrix. Its non-zero entries split it into connected components, and
// each is inverted on its own, so the cost follows the components' sizes rather than the user's number of
// ratings.
#pragma once

#include <vector>

#include "fused/precision/block_matrices.h"

namespace fuserec {

class BlockInverse {
 public:
  // Takes the values per slot. Returns the log determinant, or NaN if the matrix is not positive definite.
  double compute(const BlockMatrices& omega, const double* value, Index block);

  // The covariance of two ratings of that block.
  double operator()(Index a, Index b) const {
    const Place &row = places_[a - first_], &column = places_[b - first_];
    return row.root == column.root ? dense_[row.row_start + column.position] : 0;
  }

  // Writes sqrt(lambda) v for the inverse's leading eigenpair, per rating of the block; or zeros, unless
  // lambda is many times the variance of a single rating given the others.
  void leading_direction(const double* value, double* out);

 private:
  struct Place {
    Index root;      // The component's first rating, counted from the block's.
    Index position;  // Within the component.
    Index size;      // Of the component; kept at its root.
    Offset row_start;
  };

  Index find_root(Index k);

  Index first_ = 0;
  std::vector<Place> places_;
  std::vector<double> dense_;
  std::vector<double> direction_, image_;
};

}  // namespace fuserec
