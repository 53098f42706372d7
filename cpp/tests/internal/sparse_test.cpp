// Building sparse matrices, and sums of a panel's rows.
#include "linalg/sparse.h"

#include "harness.h"
#include "linalg/panel.h"

namespace fuserec::testing {
namespace {

TEST_CASE(rows_that_grow_over_several_batches_keep_their_entries) {
  constexpr Index kRows = 140'001;
  const auto length = [](Index row) { return row % 3 * (row / 60'000); };
  Execution execution({2, nullptr});
  const SparseMatrix matrix = build_rows(kRows, 4, execution, [&](Index row, int, SparseEntries& out) {
    for (Index k = 0; k < length(row); ++k) out.push_back({k, float(row)});
  });
  check_sparse(matrix, "the matrix");
  for (Index row = 0; row < kRows; ++row) {
    const SparseRow entries = row_of(matrix, row);
    CHECK(entries.size == length(row));
    for (Index k = 0; k < entries.size; ++k) CHECK(entries.column[k] == k && entries.value[k] == float(row));
  }
}

TEST_CASE(any_number_of_rows_of_any_width_add_up) {
  const std::vector<float> weight{1, 2, 3, 4, 5};
  for (const Index width : {16, 32, 48, 256}) {
    Panel panel(count(weight), width);
    for (Index k = 0; k < count(weight) * width; ++k) panel(k / width, k % width) = float(k % 11);
    std::vector<Index> rows;
    std::vector<float> expected(width);
    for (Index n = 0; n < 20; ++n) {
      Panel sum(1, width);
      sum(0, 0) = -1;
      add_rows(panel, rows.data(), n, weight.data(), sum.row(0));
      CHECK(std::equal(expected.begin(), expected.end(), sum.row(0)));
      rows.push_back(n * n % count(weight));
      for (Index c = 0; c < width; ++c) expected[c] += weight[rows[n]] * panel(rows[n], c);
    }
  }
}

}  // namespace
}  // namespace fuserec::testing
