#pragma once

#include <cstdint>
#include <vector>

#include "fuserec/data.h"
#include "support/numeric.h"

namespace fuserec {

// Feature vectors as the models see them.
struct FeatureRows {
  Matrix values;                        // The constant first, if there is one. A missing value is its mean.
  std::vector<std::uint8_t> described;  // Per row: whether any feature was given.
  SparseMatrix sparse{};                // As given. Rows that it lacks are empty.
};

// Throws std::invalid_argument unless the sparse features are empty or have this shape, and are of modest
// size.
void check_sparse_features(const SparseMatrix& values, Index n_rows, Index n_cols, const char* side);
void check_sparse_groups(const std::vector<Index>& group_end, Index n_cols, const char* side);

// Turns raw features into FeatureRows: (raw - centre) / scale. It is learned from the rows that have ratings.
struct FeatureScaling {
  bool has_constant = true;
  std::vector<double> mean;
  std::vector<double> centre;
  std::vector<double> scale;  // The gap of a two-valued column, else the standard deviation.

  FeatureScaling() = default;
  FeatureScaling(const Matrix& raw, const std::vector<Index>& rated_rows, bool standardize, bool constant);

  Index first_feature() const { return has_constant ? 1 : 0; }
  Index width() const { return first_feature() + count(centre); }

  // Rows past those of `raw` have no features. `side` names the table in errors.
  FeatureRows apply(const Matrix& raw, Index n_rows, const char* side) const;
};

}  // namespace fuserec
