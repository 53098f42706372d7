#include "data/shape.h"

#include <algorithm>

#include "data/limits.h"
#include "data/ratings.h"
#include "support/require.h"

namespace fuserec {
namespace {

constexpr double kOftenRepeated = 0.2;  // The share of ratings that repeat a pair.

}  // namespace

Index side_size(Index stated, const std::vector<Index>& rated, const std::vector<Index>& with_events,
                const Matrix& features, const char* side) {
  check_shape(features, side);
  Offset largest = 0;
  for (const std::vector<Index>* indices : {&rated, &with_events}) {
    if (!indices->empty()) largest = std::max<Offset>(largest, range_of(*indices).second);
  }
  const Offset size = std::max({Offset(stated), largest + 1, Offset(features.rows)});
  require(size <= limits::kIds, size, " ", side, "s are more than the limit of ", limits::kIds);
  require(features.cols <= limits::kFeatures, features.cols, " ", side,
          " features are more than the limit of ", limits::kFeatures);
  require(features.cols == 0 || features.rows == size, "there are ", size, " ", side, "s but ", features.rows,
          " rows of their features");
  return static_cast<Index>(size);
}

std::vector<Index> count_levels(const Grid<Index>& context, std::vector<Index> levels) {
  require(context.cols <= limits::kContextColumns, context.cols,
          " context columns are more than the limit of ", limits::kContextColumns);
  levels.resize(std::max(count(levels), context.cols));
  for (Index row = 0; row < context.rows; ++row) {
    for (Index c = 0; c < context.cols; ++c) levels[c] = std::max(levels[c], context(row, c) + 1);
  }
  const Offset total = std::accumulate(levels.begin(), levels.end(), Offset(0));
  require(total <= limits::kContextLevels, total, " context levels are more than the limit of ",
          limits::kContextLevels);
  return levels;
}

void check_coefficient_count(Offset n_users, Index n_user_features, Offset n_items, Index n_item_features,
                             const std::vector<Index>& context_levels) {
  const Offset levels = std::accumulate(context_levels.begin(), context_levels.end(), Offset(1));
  const Offset coefficients = n_users * (n_item_features + levels) + n_items * (n_user_features + levels);
  require(coefficients <= limits::kCoefficients, "users x item features + items x user features come to ",
          coefficients, " coefficients, more than the limit of ", limits::kCoefficients);
}

void cut_into_blocks(Dataset& data) {
  Ratings& ratings = data.ratings;
  const Index n = data.size();
  const auto repeats_pair = [&](Index r) {
    return r > 0 && ratings.item[r] == ratings.item[r - 1] && ratings.user[r] == ratings.user[r - 1];
  };
  Index n_repeats = 0;
  for (Index r = 0; r < n; ++r) n_repeats += repeats_pair(r);
  data.blocks_follow_context = ratings.context.cols > 0 && n_repeats > kOftenRepeated * n;
  const auto by_context = [&](Index a, Index b) {
    return data.blocks_follow_context ? compare_context(ratings, a, b) : 0;
  };
  if (n_repeats == 0) {
    for (Index r = 0; r < n; ++r) {
      if (r == 0 || ratings.user[r] != ratings.user[r - 1]) data.block_start.push_back(r);
    }
  } else {
    std::vector<Index> occurrence(n, 0), order(n);
    for (Index r = 0; r < n; ++r) {
      if (repeats_pair(r) && by_context(r - 1, r) == 0) occurrence[r] = occurrence[r - 1] + 1;
    }
    const auto in_earlier_block = [&](Index a, Index b) {
      if (ratings.user[a] != ratings.user[b]) return ratings.user[a] < ratings.user[b];
      const int context = by_context(a, b);
      return context != 0 ? context < 0 : occurrence[a] < occurrence[b];
    };
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), in_earlier_block);
    for (Index r = 0; r < n; ++r) {
      if (r == 0 || in_earlier_block(order[r - 1], order[r])) data.block_start.push_back(r);
    }
    ratings = take_rows(ratings, order);
  }
  data.block_start.push_back(n);
}

}  // namespace fuserec
