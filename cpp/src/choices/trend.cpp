#include "choices/trend.h"

#include <cmath>

namespace fuserec {
namespace {

constexpr Index kPeriods = 100;
constexpr Index kSampledTimes = 100'000;
constexpr double kHalfLives[Trend::kRates] = {kInfinity, 8, 1};  // In periods.
constexpr float kPriorCount = 0.5f;

std::vector<double> period_boundaries(const Choices& choices) {
  std::vector<double> times, boundaries;
  const Shards& shards = *choices.shards;
  const std::vector<Offset> start = shards.starts(count(choices.all));
  const Offset step = 1 + start.back() / kSampledTimes;
  for (Offset k = (step - start[shards.index] % step) % step; choices.timed && k < count(choices.all);
       k += step) {
    if (std::isfinite(choices.all[k].time)) times.push_back(choices.all[k].time);
  }
  times = shards.joined(std::move(times));
  std::sort(times.begin(), times.end());
  for (Offset period = 1; period < kPeriods && !times.empty(); ++period)
    boundaries.push_back(times[period * count(times) / kPeriods]);
  return boundaries;
}

}  // namespace

Index Timeline::period_of(double time) const {
  return Index(std::upper_bound(boundaries.begin(), boundaries.end(), time) - boundaries.begin());
}

Timeline fit_timeline(const Choices& choices, Execution& execution) {
  Timeline timeline{period_boundaries(choices), {}};
  std::vector<std::uint8_t> period(choices.all.size());
  execution.for_each(count(period), 1 << 14, [&](Index k, int) {
    period[k] = std::uint8_t(timeline.period_of(choices.all[k].time));
  });
  const Index n_periods = count(timeline.boundaries) + 1;
  const Buckets rows(n_periods, count(period), [&](Index k) { return Index(period[k]); });
  PerThread<RowSums> sums(execution);
  const auto count_items = [&](const auto& add_terms) {
    timeline.counts =
        build_rows(n_periods, choices.n_items, execution, [&](Index p, int thread, SparseEntries& out) {
          sums[thread].cover(choices.n_items);
          add_terms(p, sums[thread]);
          sums[thread].drain(-1, out);
        });
  };
  count_items([&](Index p, RowSums& row) {
    for (const Index* k = rows.begin(p); k != rows.end(p); ++k) row.add(choices.all[*k].item, 1);
  });
  if (choices.shards->size == 1) return timeline;
  const SparseMatrix parts = joined_rows(std::move(timeline.counts), *choices.shards);
  count_items([&](Index p, RowSums& row) {
    for (const SparseEntry& part : entries_of(row_of(parts, p))) row.add(part.column, part.value);
  });
  return timeline;
}

Trend::Trend(const Timeline& timeline, Index n_periods, Index n_ranked)
    : log_shares(timeline.counts.cols), share(timeline.counts.cols) {
  const Index n_items = timeline.counts.cols;
  for (Index rate = 0; rate < kRates; ++rate) {
    std::vector<float> counts(n_items, kPriorCount);
    for (Index period = 0; period < n_periods; ++period) {
      const float weight = float(std::exp2((period + 1 - n_periods) / kHalfLives[rate]));
      const SparseRow row = row_of(timeline.counts, period);
      for (Index k = 0; k < row.size; ++k) counts[row.column[k]] += weight * row.value[k];
    }
    const float total = float(std::accumulate(counts.begin(), counts.end(), 0.0));
    for (Index item = 0; item < n_items; ++item) {
      log_shares[item][rate] = std::log(counts[item] / total);
      share[item] += counts[item] / total / kRates;
    }
  }
  SparseEntries order(n_items);
  for (Index item = 0; item < n_items; ++item) order[item] = {item, share[item]};
  keep_strongest(order, n_ranked);
  sort_by_value(order);
  for (const SparseEntry& entry : order) leaders.push_back(entry.column);
}

}  // namespace fuserec
