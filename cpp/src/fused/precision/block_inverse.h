// The inverse of one user's precision matrix. Its non-zero entries split it into connected components, and
// each is inverted on its own, so the cost follows the components' sizes rather than the user's number of
// ratings.
#pragma once

#include <array>
#include <vector>

#include "fused/precision/block_matrices.h"

namespace fuserec {

inline constexpr int kMostLeading = 4;
using Leading = std::array<double, kMostLeading>;  // One rating's place in each leading direction.

class BlockInverse {
 public:
  // Takes the values per slot. Returns the log determinant, or NaN if the matrix is not positive definite.
  double compute(const BlockMatrices& omega, const double* value, Index block);

  // The covariance of two ratings of that block.
  double operator()(Index a, Index b) const {
    const Place &row = places_[a - first_], &column = places_[b - first_];
    return row.root == column.root ? dense_[row.row_start + column.position] : 0;
  }

  // Takes out of the inverse the directions whose variance is many times that of a single rating given the
  // others, and returns their number. If there are any, writes sqrt(lambda) v per rating of the block.
  int remove_leading(const double* value, Leading* out);

 private:
  struct Place {
    Index root;      // The component's first rating, counted from the block's.
    Index position;  // Within the component.
    Index size;      // Of the component; kept at its root.
    Offset row_start;
  };

  Index find_root(Index k);
  bool remove_direction(const double* value, int rank, Leading* out);

  Index first_ = 0;
  std::vector<Place> places_;
  std::vector<double> dense_;
  std::vector<double> direction_, image_;
};

}  // namespace fuserec
