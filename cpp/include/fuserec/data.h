// What goes in: indices and numbers, in the caller's own units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "fuserec/export.h"

namespace fuserec {

using Index = std::int32_t;

// A dense row-major matrix.
template <class T>
struct Grid {
  Index rows = 0;
  Index cols = 0;
  std::vector<T> values;

  Grid() = default;
  Grid(Index n_rows, Index n_cols, T fill = T())
      : rows(n_rows), cols(n_cols), values(static_cast<std::size_t>(n_rows) * n_cols, fill) {}

  T* row(Index r) { return values.data() + static_cast<std::size_t>(r) * cols; }
  const T* row(Index r) const { return values.data() + static_cast<std::size_t>(r) * cols; }
  T& operator()(Index r, Index c) { return row(r)[c]; }
  const T& operator()(Index r, Index c) const { return row(r)[c]; }
};

using Matrix = Grid<double>;

// Compressed sparse rows: row r has the entries from start[r] up to start[r + 1].
struct SparseMatrix {
  Index rows = 0;
  Index cols = 0;
  std::vector<std::int64_t> start;
  std::vector<Index> column;
  std::vector<float> value;
};

// Features with many columns and few non-zeros, such as authors, tags or the TF-IDF of words. The factor
// model uses them as they are, and learns how far to shrink each group of columns.
struct SparseFeatures {
  SparseMatrix values;           // Empty, or a row per user or item.
  std::vector<Index> group_end;  // Where each group's columns end. Empty if all are one group.
};

// Users and items, with the time and the context in which they meet.
struct Pairs {
  std::vector<Index> user;
  std::vector<Index> item;
  std::vector<double> time;  // Empty, or one per pair in any unit; NaN if missing.
  Grid<Index> context;       // Empty, or a row of level codes per pair; -1 if missing.
};

struct Ratings : Pairs {
  std::vector<double> value;
};

// Views, clicks or purchases. A pair may repeat, or be rated as well. Their context is ignored.
struct Events : Pairs {
  std::vector<double> count;  // Empty, or how often or how long; not negative.
};

// It needs ratings, events or both.
struct Data {
  Ratings ratings;
  // Raised to cover the indices in the rows. A user or an item without any is known by its features.
  Index n_users = 0;
  Index n_items = 0;
  // Empty, or a row per user and per item, without a constant column; NaN if missing.
  Matrix user_features;
  Matrix item_features;
  // Centre and scale ratings and features, and give the user features a constant too. If false, the objective
  // takes the numbers as given, with a constant before the item features only.
  bool standardize = true;
  Events events{};
  // Empty, or a row per item with positive weights for its words and tags, such as TF-IDF. Lists and similar
  // items take content from these, or else from `item_features`.
  SparseMatrix item_words{};
  SparseFeatures user_sparse{};
  SparseFeatures item_sparse{};
};

struct Dataset;
class Workspace;

// Data that has been checked, sorted and standardised once, to be shared by several fits. Copies are cheap.
class FUSEREC_API PreparedData {
 public:
  PreparedData(const Data& data);  // Implicit, so that fit() takes Data as well.

  // The rows that count, sorted by user. Where a user, an item and a context repeat, the latest time replaces
  // earlier ones, and rows that are evidently copies are left out. Other repeats are modelled.
  Ratings ratings() const;

  // These two are opaque outside the library.
  const std::shared_ptr<const Dataset>& dataset() const { return dataset_; }
  Workspace& workspace() const { return *workspace_; }

 private:
  std::shared_ptr<const Dataset> dataset_;
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace fuserec
