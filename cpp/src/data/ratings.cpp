#include "data/ratings.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "data/limits.h"
#include "support/buffer.h"
#include "support/numeric.h"
#include "support/require.h"

namespace fuserec {

template <class T>
void check_shape(const Grid<T>& grid, const char* name) {
  require(grid.rows >= 0 && grid.cols >= 0 && Offset(grid.values.size()) == Offset(grid.rows) * grid.cols,
          name, " has ", grid.values.size(), " values for ", grid.rows, " rows and ", grid.cols, " columns");
}
template void check_shape(const Grid<double>&, const char*);
template void check_shape(const Grid<Index>&, const char*);

void check_pairs(const Pairs& pairs, Index lowest, Index n_users, Index n_items) {
  const std::size_t n = pairs.user.size();
  require(Offset(n) <= limits::kRatings, n, " rows are more than the limit of ", limits::kRatings);
  require(pairs.item.size() == n, "there are ", n, " users but ", pairs.item.size(), " items");
  require(pairs.time.empty() || pairs.time.size() == n, "there are ", n, " rows but ", pairs.time.size(),
          " times");
  check_shape(pairs.context, "context");
  require(pairs.context.cols == 0 || pairs.context.rows == Index(n), "there are ", n, " rows but ",
          pairs.context.rows, " contexts");
  for (std::size_t row = 0; row < n; ++row) {
    const Index user = pairs.user[row], item = pairs.item[row];
    if (user >= lowest && user < n_users && item >= lowest && item < n_items) continue;
    require(false, "user index ", user, " or item index ", item, " in row ", row, " is out of range");
  }
  for (const double time : pairs.time) require(!std::isinf(time), "a time is infinite");
  for (const Index level : pairs.context.values) {
    require(level >= -1 && level < limits::kContextLevels, "context level ", level, " is out of range");
  }
}

void check_ratings(const Ratings& ratings, Index n_users, Index n_items) {
  check_pairs(ratings, 0, n_users, n_items);
  require(ratings.value.size() == ratings.user.size(), "there are ", ratings.user.size(), " pairs but ",
          ratings.value.size(), " ratings");
  for (Index row = 0; row < count(ratings.value); ++row) {
    if (std::abs(ratings.value[row]) <= limits::kMagnitude) continue;
    require(false, "the rating in row ", row, " is ", ratings.value[row],
            ", but ratings must be finite and at most 1e100 in size");
  }
}

int compare_context(const Pairs& pairs, Index a, Index b) {
  for (Index c = 0; c < pairs.context.cols; ++c) {
    if (pairs.context(a, c) != pairs.context(b, c)) return pairs.context(a, c) < pairs.context(b, c) ? -1 : 1;
  }
  return 0;
}

namespace {

// Two stable counting sorts, which read their input in order. Indices are counted from the lowest, so that a
// few rows with large indices stay cheap.
std::vector<Index> sort_by_pair(const Pairs& pairs, bool& has_repeats) {
  const Index n = count(pairs.user);
  const auto starts = [](const std::vector<Index>& key) {
    const auto [low, high] = range_of(key);
    std::vector<Index> start(Offset(high) - low + 2);
    for (const Index value : key) ++start[value - low + 1];
    std::partial_sum(start.begin(), start.end(), start.begin());
    return std::pair(low, start);
  };
  auto [first_item, next_of_item] = starts(pairs.item);
  auto [first_user, next_of_user] = starts(pairs.user);
  struct Entry {
    Index row, user;
  };
  Buffer<Entry> by_item(n);
  for (Index row = 0; row < n; ++row)
    by_item[next_of_item[pairs.item[row] - first_item]++] = {row, pairs.user[row] - first_user};
  std::vector<Index> order(n), latest_item(next_of_user.size(), -1);
  Index n_repeats = 0;
  for (Index item = 0, k = 0; k < n; ++item) {
    for (const Index end = next_of_item[item]; k < end; ++k) {
      const auto [row, user] = by_item[k];
      order[next_of_user[user]++] = row;
      n_repeats += std::exchange(latest_item[user], item) == item;
    }
  }
  has_repeats = n_repeats > 0;
  return order;
}

}  // namespace

std::vector<Index> canonical_order(const Ratings& ratings, bool* has_repeats) {
  const Index n = count(ratings.user);
  bool repeats = false;
  std::vector<Index> order = n > 0 ? sort_by_pair(ratings, repeats) : std::vector<Index>();
  if (has_repeats) *has_repeats = repeats;
  if (!repeats) return order;
  const auto time_and_value = [&](Index row) {
    const bool timed = !ratings.time.empty() && !std::isnan(ratings.time[row]);
    return std::make_tuple(timed ? ratings.time[row] : -kInfinity, ratings.value[row]);
  };
  for (Index begin = 0, end; begin < n; begin = end) {
    const Index user = ratings.user[order[begin]], item = ratings.item[order[begin]];
    end = begin + 1;
    while (end < n && ratings.item[order[end]] == item && ratings.user[order[end]] == user) ++end;
    if (end - begin == 1) continue;
    std::sort(order.begin() + begin, order.begin() + end, [&](Index a, Index b) {
      const int by_context = compare_context(ratings, a, b);
      return by_context != 0 ? by_context < 0 : time_and_value(a) < time_and_value(b);
    });
  }
  return order;
}

Ratings take_rows(const Ratings& ratings, const std::vector<Index>& rows) {
  const auto take = [&](const auto& column) {
    std::decay_t<decltype(column)> taken(column.empty() ? 0 : rows.size());
    for (std::size_t k = 0; k < taken.size(); ++k) taken[k] = column[rows[k]];
    return taken;
  };
  Ratings taken;
  taken.user = take(ratings.user);
  taken.item = take(ratings.item);
  taken.value = take(ratings.value);
  taken.time = take(ratings.time);
  if (ratings.context.cols == 0) return taken;
  taken.context = Grid<Index>(count(rows), ratings.context.cols);
  for (Index k = 0; k < count(rows); ++k) {
    std::copy_n(ratings.context.row(rows[k]), ratings.context.cols, taken.context.row(k));
  }
  return taken;
}

}  // namespace fuserec
