// Building and pruning sparse matrices, a row at a time.
#pragma once

#include <functional>
#include <vector>

#include "support/execution.h"
#include "support/shards.h"

namespace fuserec {

struct SparseEntry {
  Index column;
  float value;
};
using SparseEntries = std::vector<SparseEntry>;

struct SparseRow {
  const Index* column = nullptr;
  const float* value = nullptr;
  Index size = 0;
};

// A row that the matrix does not have is empty.
inline SparseRow row_of(const SparseMatrix& matrix, Index row) {
  if (row < 0 || row >= matrix.rows) return {};
  const Offset first = matrix.start[row];
  return {matrix.column.data() + first, matrix.value.data() + first, Index(matrix.start[row + 1] - first)};
}

SparseEntries entries_of(SparseRow row);

// Leaves the n entries of the largest absolute value, in no order. Ties go to the lower column.
void keep_strongest(SparseEntries& entries, Index n);
// Sorts by falling value, and then by rising column.
void sort_by_value(SparseEntries& entries);

// write(row, thread, entries) appends a row's entries to an empty vector. They keep their order.
SparseMatrix build_rows(Index rows, Index cols, Execution& execution,
                        const std::function<void(Index, int, SparseEntries&)>& write);

// Each row with its entries in all shards, one shard after the other.
SparseMatrix joined_rows(SparseMatrix own, const Shards& shards);

// The transpose, with at most the `most` strongest entries in each of its rows.
SparseMatrix strongest_transposed(const SparseMatrix& matrix, Index most, Execution& execution);

// Throws std::invalid_argument unless the arrays fit together and all values are finite.
void check_sparse(const SparseMatrix& matrix, const char* name);

// Sums of positive terms by column, at a cost that follows the number of terms and not that of the columns.
class RowSums {
 public:
  void cover(Index cols) {
    sum_.resize(cols);
    touched_.resize(Offset(cols) + 1);
  }
  void add(Index column, float term) {
    touched_[n_touched_] = column;
    n_touched_ += sum_[column] == 0 && term > 0;
    sum_[column] += term;
  }
  void add_to_all(const Index* columns, Index n, float term);
  // Appends the sums of all columns but one, and starts again from zero.
  void drain(Index skipped, SparseEntries& out);

 private:
  std::vector<float> sum_;
  std::vector<Index> touched_;
  Index n_touched_ = 0;
};

}  // namespace fuserec
