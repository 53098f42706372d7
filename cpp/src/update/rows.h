// Comparing, interleaving and adding the rows of tables. Two tables have the same context columns.
#pragma once

#include <algorithm>
#include <cmath>

#include "fuserec/data.h"
#include "support/numeric.h"

namespace fuserec {

inline double time_of(const Pairs& rows, Index row) { return rows.time.empty() ? kNaN : rows.time[row]; }

// -1, 0 or 1, by user, item and context.
inline int compare_cells(const Pairs& left, Index a, const Pairs& right, Index b) {
  if (left.user[a] != right.user[b]) return left.user[a] < right.user[b] ? -1 : 1;
  if (left.item[a] != right.item[b]) return left.item[a] < right.item[b] ? -1 : 1;
  for (Index c = 0; c < left.context.cols; ++c) {
    if (left.context(a, c) != right.context(b, c)) return left.context(a, c) < right.context(b, c) ? -1 : 1;
  }
  return 0;
}

// The result has times if either table has. A new row without one gets `latest`.
class RowWriter {
 public:
  RowWriter(const Ratings& held, const Ratings& added, double latest)
      : held_(held), added_(added), latest_(latest), timed_(!held.time.empty() || !added.time.empty()) {
    rows.context.cols = held.context.cols;
  }

  void append_old(Index row) { append(held_, row, time_of(held_, row)); }
  void append_new(Index row) {
    const double time = time_of(added_, row);
    append(added_, row, std::isnan(time) ? latest_ : time);
  }

  Ratings rows;

 private:
  void append(const Ratings& from, Index row, double time) {
    rows.user.push_back(from.user[row]);
    rows.item.push_back(from.item[row]);
    rows.value.push_back(from.value[row]);
    if (timed_) rows.time.push_back(time);
    if (rows.context.cols == 0) return;
    rows.context.values.insert(rows.context.values.end(), from.context.row(row), from.context.row(row + 1));
    ++rows.context.rows;
  }

  const Ratings &held_, &added_;
  const double latest_;
  const bool timed_;
};

// Adds rows of zeros, up to this number.
template <class T>
void grow(Grid<T>& grid, Index n_rows) {
  grid.rows = n_rows;
  grid.values.resize(std::size_t(n_rows) * grid.cols);
}

}  // namespace fuserec
