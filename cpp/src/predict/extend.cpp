#include "predict/extend.h"

#include "data/events.h"
#include "data/limits.h"
#include "data/ratings.h"
#include "data/repeats.h"
#include "support/require.h"

namespace fuserec {
namespace {

FeatureRows new_rows(const Side& side, const Matrix& raw, const SparseMatrix& sparse, const char* name) {
  check_shape(raw, name);
  require(raw.rows <= limits::kIds, raw.rows, " new ", name, "s are more than the limit of ", limits::kIds);
  check_sparse_features(sparse, raw.rows, side.features.sparse.cols, name);
  FeatureRows rows = side.scaling.apply(raw.cols > 0 ? raw : Matrix(), raw.rows + 1, name);
  rows.sparse = sparse;
  return rows;
}

}  // namespace

void check_context_columns(const Dataset& data, const Pairs& pairs) {
  require(pairs.context.cols == 0 || pairs.context.cols == count(data.context_levels), "the model has ",
          data.context_levels.size(), " context columns, not ", pairs.context.cols);
}

Extension extend(const Dataset& data, const Additions& additions) {
  Extension extension;
  extension.users = new_rows(data.users, additions.user_features, additions.user_sparse, "user");
  extension.items = new_rows(data.items, additions.item_features, additions.item_sparse, "item");

  const Index n_users = data.users.size + additions.user_features.rows;
  const Index n_items = data.items.size + additions.item_features.rows;
  check_events(additions.events, n_users, n_items);
  extension.events = in_canonical_order(additions.events);
  check_words(additions.item_words, additions.item_features.rows, data.item_words.cols);
  extension.item_words = additions.item_words;

  check_ratings(additions.history, n_users, n_items);
  if (!additions.history.user.empty()) require_ratings(data, "a history of ratings, unlike one of events,");
  check_context_columns(data, additions.history);
  Ratings& history = extension.history = take_rows(additions.history, rows_that_count(additions.history));
  const Index n = count(history.value), n_columns = count(data.context_levels);
  if (history.context.cols == 0) history.context = Grid<Index>(n, n_columns, -1);
  history.time.resize(data.timed() ? n : 0, kNaN);
  for (Index row = 0; row < n; ++row) {
    history.value[row] = (history.value[row] - data.centre) / data.scale;
    for (Index c = 0; c < n_columns; ++c) {
      if (history.context(row, c) >= data.context_levels[c]) history.context(row, c) = -1;
    }
    if (row > 0 && history.user[row] == history.user[row - 1]) continue;
    extension.history_users.push_back(history.user[row]);
    extension.history_start.push_back(row);
  }
  extension.history_start.push_back(n);
  return extension;
}

}  // namespace fuserec
