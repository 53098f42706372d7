#include "sharding/shard_task.h"

#include "choices/fit_choices.h"

namespace fuserec {
namespace {

// An empty column stands for one that is not there, and stays empty.
template <class T>
std::vector<T> between(const std::vector<T>& column, Offset begin, Offset end) {
  return column.empty() ? column : std::vector<T>(column.begin() + begin, column.begin() + end);
}

template <class T>
Grid<T> between(const Grid<T>& grid, Index begin, Index end) {
  if (grid.rows == 0) return grid;
  Grid<T> part(end - begin, grid.cols);
  std::copy(grid.row(begin), grid.row(end), part.values.begin());
  return part;
}

SparseMatrix between(const SparseMatrix& matrix, Index begin, Index end) {
  if (matrix.rows == 0) return matrix;
  const Offset first = matrix.start[begin], last = matrix.start[end];
  SparseMatrix part{end - begin, matrix.cols, between(matrix.start, begin, end + 1),
                    between(matrix.column, first, last), between(matrix.value, first, last)};
  for (Offset& start : part.start) start -= first;
  return part;
}

// Copies the rows of these users, and returns where they lie.
std::pair<Index, Index> cut_pairs(const Pairs& all, Index begin_user, Index end_user, Pairs& part) {
  const auto first_row = [&](Index user) {
    return Index(std::lower_bound(all.user.begin(), all.user.end(), user) - all.user.begin());
  };
  const Index begin = first_row(begin_user), end = first_row(end_user);
  part = {between(all.user, begin, end), between(all.item, begin, end), between(all.time, begin, end),
          between(all.context, begin, end)};
  for (Index& user : part.user) user -= begin_user;
  return {begin, end};
}

}  // namespace

ShardTask cut_task(const Dataset& data, Index begin, Index end, const FactorPlan* plan,
                   const FactorOptions& options) {
  ShardTask task{{}, begin, data.items.rated, data.mean_value, data.typical_count, options, {}};
  Dataset& part = task.data;
  const auto [first, last] = cut_pairs(data.ratings, begin, end, part.ratings);
  part.ratings.value = between(data.ratings.value, first, last);
  for (const Index start : data.block_start) {
    if (start >= first && start <= last) part.block_start.push_back(start - first);
  }
  std::tie(part.centre, part.scale, part.lowest, part.highest, part.discrete, part.context_levels,
           part.blocks_follow_context) =
      std::tie(data.centre, data.scale, data.lowest, data.highest, data.discrete, data.context_levels,
               data.blocks_follow_context);
  const FeatureRows& users = data.users.features;
  part.users = {end - begin,
                data.users.scaling,
                {between(users.values, begin, end), between(users.described, begin, end),
                 between(users.sparse, begin, end)},
                data.users.sparse_group_end,
                {},
                {}};
  part.items = {
      data.items.size, data.items.scaling, data.items.features, data.items.sparse_group_end, {}, {}};

  if (plan) {
    part.ratings.time = {};
    task.plan = *plan;
    task.plan->user_offsets = between(plan->user_offsets, begin, end);
    return task;
  }
  const auto [first_event, last_event] = cut_pairs(data.events, begin, end, part.events);
  part.events.count = between(data.events.count, first_event, last_event);
  part.item_words = data.item_words;
  if (data.timed() && !part.timed()) {  // Only one table has times, and none of its rows are here.
    part.ratings.time.assign(part.size(), kNaN);
    part.events.time.assign(part.events.user.size(), kNaN);
  }
  return task;
}

ShardResult run_task(ShardTask task, Shards& shards, const Runtime& runtime) {
  Dataset& data = task.data;
  data.index();
  data.items.rated = std::move(task.rated_items);
  data.mean_value = task.mean_value;
  data.typical_count = task.typical_count;
  shards.first_user = task.first_user;
  Execution execution(runtime);
  if (task.plan) {
    const Graph graph(data, shards, execution);
    return {infer_factors(data, graph, std::move(*task.plan), task.options, nullptr, shards, execution),
            nullptr};
  }
  ChoiceModel choices = fit_choices(data, task.options.effort, task.options.seed, nullptr, shards, execution);
  if (shards.index > 0) return {};
  return {{}, std::make_shared<const ChoiceModel>(std::move(choices))};
}

}  // namespace fuserec
