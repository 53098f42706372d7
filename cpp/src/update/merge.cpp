#include "update/merge.h"

#include <cmath>
#include <tuple>

#include "data/events.h"
#include "data/ratings.h"
#include "data/repeats.h"
#include "data/shape.h"
#include "predict/extend.h"
#include "update/descriptions.h"
#include "update/rows.h"

namespace fuserec {
namespace {

Index grown_size(const Side& side, const std::vector<Index>& rated, const std::vector<Index>& with_events,
                 const std::vector<Index>& described, const char* name) {
  return side_size(side_size(side.size, rated, with_events, {}, name), described, {}, {}, name);
}

// The batch's ratings that count, in canonical order, and with the units and the columns of the data.
Ratings standardised(const Dataset& data, Ratings given) {
  if (!data.timed()) given.time.clear();
  const Index n_columns = count(data.context_levels);
  if (given.context.cols == 0 && n_columns > 0) given.context = Grid<Index>(count(given.user), n_columns, -1);
  Ratings ratings = take_rows(given, rows_that_count(given));
  for (double& value : ratings.value) value = (value - data.centre) / data.scale;
  return ratings;
}

// Whether the new rows of a cell say more than its old ones, which may be none.
bool supersedes(const Ratings& added, const std::vector<Index>& fresh, const Ratings& earlier,
                const std::vector<Index>& old) {
  if (old.empty()) return true;
  const double now = time_of(added, fresh.back()), before = time_of(earlier, old.back());
  if (now < before) return false;
  const auto same_value = [&](Index a, Index b) { return added.value[a] == earlier.value[b]; };
  return now > before || (!std::isnan(now) && std::isnan(before)) ||
         !std::equal(fresh.begin(), fresh.end(), old.begin(), old.end(), same_value);
}

// Walks through the cells of both tables, which is the canonical order of the result.
void merge_ratings(const Dataset& earlier, const Ratings& added, double latest, Merged& merged,
                   Execution& execution) {
  const Ratings& held = earlier.ratings;
  const std::vector<Index> order = canonical_order(held);
  RowWriter out(held, added, latest);
  std::vector<Index> fresh, old;
  Index k = 0;
  const auto keep = [&](Index row) {
    out.append_old(row);
    merged.origin.push_back(row);
  };
  for (Index a = 0; a < count(added.user);) {
    const Index first = a;
    if (first % 1024 == 0) execution.poll();
    for (fresh.clear(); a < count(added.user) && compare_cells(added, a, added, first) == 0; ++a)
      fresh.push_back(a);
    while (k < count(order) && compare_cells(held, order[k], added, first) < 0) keep(order[k++]);
    for (old.clear(); k < count(order) && compare_cells(held, order[k], added, first) == 0; ++k)
      old.push_back(order[k]);
    if (!supersedes(added, fresh, held, old)) {
      std::for_each(old.begin(), old.end(), keep);
      continue;
    }
    merged.replaced.insert(merged.replaced.end(), old.begin(), old.end());
    for (const Index row : fresh) out.append_new(row);
    merged.origin.resize(merged.origin.size() + fresh.size(), -1);
    merged.n_new_ratings += count(fresh);
  }
  while (k < count(order)) keep(order[k++]);
  merged.data->ratings = std::move(out.rows);
}

Ratings with_counts(const Events& events) {
  Ratings rows{{events.user, events.item, events.time, {}}, events.count};
  rows.value.resize(rows.user.size(), 1);
  return rows;
}

// Each event that is held makes up for one equal event of the batch, so that exports may overlap.
void merge_events(const Dataset& earlier, Events given, double latest, Merged& merged) {
  if (!earlier.timed()) given.time.clear();
  const Ratings held = with_counts(earlier.events), added = with_counts(in_canonical_order(given));
  const auto key = [](const Ratings& rows, Index r) {
    const double time = time_of(rows, r);
    return std::tuple(rows.user[r], rows.item[r], std::isnan(time) ? -kInfinity : time, rows.value[r]);
  };
  RowWriter out(held, added, latest);
  Index k = 0;
  for (Index a = 0; a < count(added.user); ++a) {
    while (k < count(held.user) && key(held, k) < key(added, a)) out.append_old(k++);
    if (k < count(held.user) && key(held, k) == key(added, a) && !std::isnan(time_of(added, a))) {
      out.append_old(k++);
    } else {
      out.append_new(a);
      ++merged.n_new_events;
    }
  }
  while (k < count(held.user)) out.append_old(k++);
  if (given.count.empty() && earlier.events.count.empty()) out.rows.value.clear();
  std::vector<double> counts = std::move(out.rows.value);
  merged.data->events = in_canonical_order({std::move(out.rows), std::move(counts)});
}

double latest_time(const Dataset& data, const Batch& batch) {
  double latest = kNaN;
  for (const auto* times : {&data.ratings.time, &data.events.time, &batch.ratings.time, &batch.events.time}) {
    for (const double time : *times) latest = std::fmax(latest, time);
  }
  return latest;
}

}  // namespace

bool Merged::changes_rating_model() const {
  const auto any = [](const auto& flags) { return std::find(flags.begin(), flags.end(), 1) != flags.end(); };
  return n_new_ratings > 0 || any(user_changed) || any(item_changed);
}

Merged merge(const Dataset& earlier, const Batch& batch, Execution& execution) {
  const Index n_users =
      grown_size(earlier.users, batch.ratings.user, batch.events.user, batch.users.rows, "user");
  const Index n_items =
      grown_size(earlier.items, batch.ratings.item, batch.events.item, batch.items.rows, "item");
  check_ratings(batch.ratings, n_users, n_items);
  check_events(batch.events, n_users, n_items);
  check_context_columns(earlier, batch.ratings);
  if (!batch.ratings.user.empty())
    require_ratings(earlier, "an update with ratings, unlike one with events,");

  Merged merged;
  merged.data = std::make_shared<Dataset>(earlier);
  Dataset& data = *merged.data;
  data.context_levels = count_levels(batch.ratings.context, earlier.context_levels);
  check_coefficient_count(n_users, count(data.users.scaling.centre), n_items,
                          count(data.items.scaling.centre), data.context_levels);
  SparseMatrix no_words;
  merged.user_changed = describe(batch.users, n_users, "user", data.users, no_words, execution);
  merged.item_changed = describe(batch.items, n_items, "item", data.items, data.item_words, execution);

  const double latest = latest_time(earlier, batch);
  merge_events(earlier, batch.events, latest, merged);
  if (earlier.size() > 0) {
    merge_ratings(earlier, standardised(earlier, batch.ratings), latest, merged, execution);
    data.block_start.clear();
    cut_into_blocks(data);
  }
  for (const double value : batch.ratings.value) {
    data.lowest = std::min(data.lowest, value);
    data.highest = std::max(data.highest, value);
  }
  check_pairs(data.ratings, 0, n_users, n_items);
  check_pairs(data.events, 0, n_users, n_items);
  data.index();
  return merged;
}

}  // namespace fuserec
