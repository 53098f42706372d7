#include "linalg/sparse.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "support/require.h"

namespace fuserec {
namespace {

constexpr Index kRowsPerChunk = 64, kRowsPerBatch = 1024 * kRowsPerChunk;

// The bits of a float's absolute value rise with it.
std::uint32_t magnitude(float value) {
  std::uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits & 0x7fffffff;
}

}  // namespace

SparseEntries entries_of(SparseRow row) {
  SparseEntries entries(row.size);
  for (Index k = 0; k < row.size; ++k) entries[k] = {row.column[k], row.value[k]};
  return entries;
}

// A histogram with 16 bins per octave finds the bin of the n-th entry, and only that bin needs comparisons.
void keep_strongest(SparseEntries& entries, Index n) {
  if (count(entries) <= n) return;
  constexpr std::uint32_t kBins = 256, kShift = 19;
  std::uint32_t top = 0;
  for (const SparseEntry& entry : entries) top = std::max(top, magnitude(entry.value));
  const auto bin = [&](const SparseEntry& entry) {
    return std::min((top - magnitude(entry.value)) >> kShift, kBins - 1);
  };
  Index sizes[kBins] = {}, kept = 0;
  for (const SparseEntry& entry : entries) ++sizes[bin(entry)];
  std::uint32_t last = 0;
  for (Index reached = sizes[0]; reached < n; reached += sizes[last]) ++last;
  for (const SparseEntry entry : entries) {
    entries[kept] = entry;
    kept += bin(entry) <= last;
  }
  const auto end = entries.begin() + kept;
  const auto unsure = std::partition(entries.begin(), end, [&](const auto& e) { return bin(e) < last; });
  std::nth_element(unsure, entries.begin() + n, end, [](const SparseEntry& a, const SparseEntry& b) {
    return std::pair(magnitude(b.value), a.column) < std::pair(magnitude(a.value), b.column);
  });
  entries.resize(n);
}

void sort_by_value(SparseEntries& entries) {
  std::sort(entries.begin(), entries.end(), [](const SparseEntry& a, const SparseEntry& b) {
    return a.value > b.value || (a.value == b.value && a.column < b.column);
  });
}

// The rows of a batch are gathered in chunks and then copied, so only one batch is ever held twice.
SparseMatrix build_rows(Index rows, Index cols, Execution& execution,
                        const std::function<void(Index, int, SparseEntries&)>& write) {
  SparseMatrix matrix{rows, cols, std::vector<Offset>(Offset(rows) + 1), {}, {}};
  PerThread<SparseEntries> row_entries(execution), chunk_entries(execution);
  for (Offset first = 0; first < rows; first += kRowsPerBatch) {
    const Index n = Index(std::min<Offset>(kRowsPerBatch, rows - first));
    Offset* start = matrix.start.data() + first;
    std::vector<SparseEntries> chunks((n + kRowsPerChunk - 1) / kRowsPerChunk);
    execution.for_chunks(n, kRowsPerChunk, [&](Offset begin, Offset end, int thread) {
      SparseEntries &entries = row_entries[thread], &chunk = chunk_entries[thread];
      chunk.clear();
      for (Offset k = begin; k < end; ++k) {
        entries.clear();
        write(Index(first + k), thread, entries);
        start[k + 1] = count(entries);
        chunk.insert(chunk.end(), entries.begin(), entries.end());
      }
      chunks[begin / kRowsPerChunk] = chunk;
    });
    std::partial_sum(start, start + n + 1, start);
    const auto grow = [&](auto& array) {
      // The rows to come are taken to be a little longer than those so far.
      const double share_to_come = double(rows - first - n) / double(first + n);
      if (Offset(array.capacity()) < start[n])
        array.reserve(start[n] + Offset(1.1 * share_to_come * double(start[n])));
      array.resize(start[n]);
    };
    grow(matrix.column);
    grow(matrix.value);
    execution.for_each(count(chunks), 16, [&](Index chunk, int) {
      Offset place = start[Offset(chunk) * kRowsPerChunk];
      for (const SparseEntry& entry : std::exchange(chunks[chunk], {})) {
        matrix.column[place] = entry.column;
        matrix.value[place++] = entry.value;
      }
    });
  }
  return matrix;
}

SparseMatrix joined_rows(SparseMatrix own, const Shards& shards) {
  if (shards.size == 1) return own;
  std::vector<double> start(own.start.begin(), own.start.end());
  shards.add(start.data(), count(start));
  SparseMatrix all{own.rows,
                   own.cols,
                   {start.begin(), start.end()},
                   std::vector<Index>(Offset(start.back())),
                   std::vector<float>(Offset(start.back()))};
  std::vector<Offset> next = all.start;
  for (Index from = 0; from < shards.size; ++from) {
    SparseMatrix received;
    SparseMatrix& part = from == shards.index ? own : received;
    const auto fetch = [&](auto& array, Offset n) {
      array.resize(n);
      shards.broadcast(from, array.data(), n * Offset(sizeof array[0]));
    };
    fetch(part.start, Offset(all.rows) + 1);
    fetch(part.column, part.start.back());
    fetch(part.value, part.start.back());
    for (Index row = 0; row < all.rows; ++row) {
      const Offset first = part.start[row], n = part.start[row + 1] - first;
      std::copy_n(part.column.begin() + first, n, all.column.begin() + next[row]);
      std::copy_n(part.value.begin() + first, n, all.value.begin() + next[row]);
      next[row] += n;
    }
  }
  return all;
}

SparseMatrix strongest_transposed(const SparseMatrix& matrix, Index most, Execution& execution) {
  std::vector<Offset> start(Offset(matrix.cols) + 1);
  for (const Index column : matrix.column) ++start[column + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<Offset> next = start;
  SparseEntries all(matrix.column.size());
  for (Index row = 0; row < matrix.rows; ++row) {
    if (row % 4096 == 0) execution.poll();
    const SparseRow entries = row_of(matrix, row);
    for (Index k = 0; k < entries.size; ++k) all[next[entries.column[k]]++] = {row, entries.value[k]};
  }
  return build_rows(matrix.cols, matrix.rows, execution, [&](Index row, int, SparseEntries& out) {
    out.assign(all.begin() + start[row], all.begin() + start[row + 1]);
    keep_strongest(out, most);
  });
}

void check_sparse(const SparseMatrix& matrix, const char* name) {
  const std::vector<Offset>& start = matrix.start;
  require(matrix.rows >= 0 && matrix.cols >= 0, name, " has a negative size");
  const bool unset = matrix.rows == 0 && start.empty() && matrix.column.empty();
  require(
      unset || (Offset(start.size()) == Offset(matrix.rows) + 1 && start[0] == 0 &&
                std::is_sorted(start.begin(), start.end()) && start.back() == Offset(matrix.column.size())),
      name, " needs rows + 1 starts that rise from 0 to the number of entries");
  require(matrix.value.size() == matrix.column.size(), name, " needs as many values as columns");
  require(std::all_of(matrix.column.begin(), matrix.column.end(),
                      [&](Index column) { return column >= 0 && column < matrix.cols; }),
          name, " has a column out of range");
  require(std::all_of(matrix.value.begin(), matrix.value.end(), [](float x) { return std::isfinite(x); }),
          name, " has a value that is not finite");
}

void RowSums::add_to_all(const Index* columns, Index n, float term) {
  float* sum = sum_.data();
  Index* next = touched_.data() + n_touched_;
  for (Index k = 0; k < n; ++k) {
    const Index column = *next = columns[k];
    next += magnitude(sum[column]) == 0;
    sum[column] += term;
  }
  n_touched_ = Index(next - touched_.data());
}

void RowSums::drain(Index skipped, SparseEntries& out) {
  Index size = count(out);
  out.resize(size + n_touched_);
  for (Index k = 0; k < n_touched_; ++k) {
    out[size] = {touched_[k], std::exchange(sum_[touched_[k]], 0.0f)};
    size += touched_[k] != skipped;
  }
  out.resize(size);
  n_touched_ = 0;
}

}  // namespace fuserec
