#include "data/ratings.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "data/limits.h"
#include "support/buckets.h"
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

std::vector<Index> canonical_order(const Ratings& ratings) {
  const Index n = count(ratings.user);
  if (n == 0) return {};
  // Two stable counting sorts, on offsets so that a few rows with large indices stay cheap.
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  const auto pair = [&](Index row) { return std::pair(ratings.user[row], ratings.item[row]); };
  const bool sorted_already =
      std::is_sorted(order.begin(), order.end(), [&](Index a, Index b) { return pair(a) < pair(b); });
  for (const std::vector<Index>* key : {&ratings.item, &ratings.user}) {
    if (sorted_already) break;
    const auto [low, high] = std::minmax_element(key->begin(), key->end());
    Buckets sorted(*high - *low + 1, n, [&, offset = *low](Index k) { return (*key)[order[k]] - offset; });
    for (Index& position : sorted.members) position = order[position];
    order = std::move(sorted.members);
  }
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
