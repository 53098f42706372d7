#include "data/events.h"

#include <cmath>

#include "data/limits.h"
#include "data/ratings.h"
#include "linalg/sparse.h"
#include "support/require.h"

namespace fuserec {

void check_events(const Events& events, Index n_users, Index n_items) {
  check_pairs(events, 0, n_users, n_items);
  require(events.count.empty() || events.count.size() == events.user.size(), "there are ", events.user.size(),
          " events but ", events.count.size(), " counts");
  for (Index row = 0; row < count(events.count); ++row) {
    if (events.count[row] >= 0 && events.count[row] <= limits::kMagnitude) continue;
    require(false, "the count in row ", row, " is ", events.count[row],
            ", but counts must be from 0 to 1e100");
  }
}

void check_words(const SparseMatrix& words, Index n_items, Index n_words) {
  check_sparse(words, "item_words");
  require(words.cols <= limits::kWords, words.cols, " words are more than the limit of ", limits::kWords);
  if (words.rows == 0) return;
  require(words.rows == n_items, "there are ", n_items, " items but ", words.rows, " rows of their words");
  require(words.cols == n_words, "item_words has ", words.cols, " columns, but the model has ", n_words);
  require(std::all_of(words.value.begin(), words.value.end(), [](float x) { return x >= 0 && x <= 1e18f; }),
          "the weights in item_words must be from 0 to 1e18");
}

Events in_canonical_order(const Events& events) {
  Ratings rows{{events.user, events.item, events.time, {}}, events.count};
  rows.value.resize(rows.user.size(), 1);
  rows = take_rows(rows, canonical_order(rows));
  if (events.count.empty()) rows.value = {};
  return {{std::move(rows.user), std::move(rows.item), std::move(rows.time), {}}, std::move(rows.value)};
}

double typical_count_of(const Events& events) {
  double sum = 0, n = 0;
  for (const double value : events.count) {
    if (value > 0) sum += std::log(value);
    n += value > 0;
  }
  return n > 0 ? std::exp(sum / n) : 1;
}

}  // namespace fuserec
