#include "update/descriptions.h"

#include "data/events.h"
#include "data/ratings.h"
#include "linalg/sparse.h"
#include "support/require.h"
#include "update/rows.h"

namespace fuserec {
namespace {

// Per row of the side, its position among those described, or -1.
std::vector<Index> positions_of(const std::vector<Index>& rows, Index size, const char* name) {
  std::vector<Index> position(size, -1);
  for (Index k = 0; k < count(rows); ++k) {
    require(rows[k] >= 0, name, " index ", rows[k], " is out of range");
    require(position[rows[k]] < 0, name, " index ", rows[k], " is described twice");
    position[rows[k]] = k;
  }
  return position;
}

bool same_entries(SparseRow a, SparseRow b) {
  return std::equal(a.column, a.column + a.size, b.column, b.column + b.size) &&
         std::equal(a.value, a.value + a.size, b.value);
}

void replace_rows(SparseMatrix& matrix, const SparseMatrix& given, const std::vector<Index>& position,
                  std::vector<std::uint8_t>& changed, Execution& execution) {
  if (matrix.cols == 0) return;
  matrix = build_rows(count(position), matrix.cols, execution, [&](Index row, int, SparseEntries& out) {
    const SparseRow old = row_of(matrix, row), now = position[row] < 0 ? old : row_of(given, position[row]);
    changed[row] |= !same_entries(old, now);
    out = entries_of(now);
  });
}

}  // namespace

std::vector<std::uint8_t> describe(const Descriptions& given, Index size, const char* name, Side& side,
                                   SparseMatrix& words, Execution& execution) {
  const Index n = count(given.rows);
  const std::vector<Index> position = positions_of(given.rows, size, name);
  check_shape(given.features, name);
  require(given.features.cols == 0 || given.features.rows == n, n, " ", name,
          "s are described, but there are ", given.features.rows, " rows of features");
  check_sparse_features(given.sparse, n, side.features.sparse.cols, name);
  check_words(given.words, n, words.cols);

  // The last of these has no features, and stands for any new row that is not described.
  const FeatureRows scaled =
      side.scaling.apply(given.features.cols > 0 ? given.features : Matrix(), n + 1, name);
  FeatureRows& features = side.features;
  grow(features.values, size);
  features.described.resize(size);
  std::vector<std::uint8_t> changed(size);
  for (Index row = 0; row < size; ++row) {
    if (row < side.size && position[row] < 0) continue;
    const Index k = position[row] < 0 ? n : position[row];
    changed[row] = row >= side.size || features.described[row] != scaled.described[k] ||
                   !std::equal(scaled.values.row(k), scaled.values.row(k + 1), features.values.row(row));
    std::copy(scaled.values.row(k), scaled.values.row(k + 1), features.values.row(row));
    features.described[row] = scaled.described[k];
  }
  replace_rows(features.sparse, given.sparse, position, changed, execution);
  replace_rows(words, given.words, position, changed, execution);
  side.size = size;
  return changed;
}

}  // namespace fuserec
