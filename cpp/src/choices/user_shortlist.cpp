// The part of UserSignals that finds promising items.
#include "choices/user_signals.h"

namespace fuserec {
namespace {

// The rough score adds up each sparse signal's share of its largest value with these weights.
constexpr float kRoughWeights[kSparseSignals][kWeightings] = {{2, 1, 1, 1}, {0, 0, 1, 1}, {0.3f, 0, 0, 0.3f}};
constexpr float kRoughTrend = 3, kRoughPopularity = 0.1f;  // With times, and without.
constexpr Index kLeaders = 24;  // The most popular items, which are on every shortlist.

void keep_allowed(SparseEntries& entries, const ItemFilter& allowed) {
  if (!allowed) return;
  const auto barred = [&](const SparseEntry& entry) { return !allowed(entry.column); };
  entries.erase(std::remove_if(entries.begin(), entries.end(), barred), entries.end());
}

}  // namespace

void UserSignals::rank_roughly() {
  const ItemSignals& signals = items_.signals;
  const Trend& trend = items_.trend;
  const Index n_leaders = std::min(count(trend.leaders), signals.n_shortlisted);
  reserve(n_leaders);
  for (Index k = 0; k < n_leaders; ++k) slot_of(trend.leaders[k]);

  const SignalScratch& s = *scratch_;
  const Index first = n_seen_ + 1, n = s.n_slots - first;
  const float trend_weight =
      (signals.timed() ? kRoughTrend : kRoughPopularity) / trend.share[trend.leaders[0]];
  ranked_.resize(n);
  for (Index k = 0; k < n; ++k)
    ranked_[k] = {s.item[first + k], trend_weight * trend.share[s.item[first + k]]};
  for (Index signal = 0; signal < kSparseSignals; ++signal) {
    if ((signal == 1 && !signals.timed()) || (signal == 2 && signals.content.empty())) continue;
    const Weightings* sums = s.sums[signal].data() + first;
    Weightings scale{};
    for (Index k = 0; k < n; ++k) {
#pragma omp simd
      for (Index w = 0; w < kWeightings; ++w) scale[w] = sums[k][w] > scale[w] ? sums[k][w] : scale[w];
    }
    for (Index w = 0; w < kWeightings; ++w) scale[w] = kRoughWeights[signal][w] / (scale[w] + 1e-9f);
    for (Index k = 0; k < n; ++k)
      ranked_[k].value +=
          (scale[0] * sums[k][0] + scale[1] * sums[k][1]) + (scale[2] * sums[k][2] + scale[3] * sums[k][3]);
  }
  Index kept = 0;
  for (Index k = 0; k < n; ++k) {
    const auto [item, score] = ranked_[k];
    ranked_[kept] = {item, std::max(score, 0.0f)};
    kept += signals.counts[item] > 0;
  }
  ranked_.resize(kept);
  n_ranked_slots_ = s.n_slots;
}

bool UserSignals::has_seen(Index item) const {
  const Index slot = scratch_->slot[item];
  return slot > 0 && slot <= n_seen_;
}

SparseEntries UserSignals::most_promising(Index n, const ItemFilter& allowed) const {
  SparseEntries best = ranked_;
  keep_allowed(best, allowed);
  keep_strongest(best, n);
  // Popular items fill up what the signals leave open.
  for (auto item = items_.trend.leaders.begin(); count(best) < n && item != items_.trend.leaders.end();
       ++item) {
    const Index slot = scratch_->slot[*item];
    if ((slot == 0 || slot >= n_ranked_slots_) && items_.signals.chosen(*item) &&
        (!allowed || allowed(*item)))
      best.push_back({*item, 0});
  }
  return best;
}

// On sparse data the signals are mostly noise, and would crowd out the popular items that the ranker prefers.
SparseEntries UserSignals::shortlist(Index n, const ItemFilter& allowed) const {
  SparseEntries best = most_promising(n, allowed);
  const std::vector<Index>& leaders = items_.trend.leaders;
  for (Index k = 0; k < std::min(count(leaders), kLeaders); ++k) {
    const Index item = leaders[k];
    const auto is_it = [&](const SparseEntry& entry) { return entry.column == item; };
    if (items_.signals.chosen(item) && !has_seen(item) && (!allowed || allowed(item)) &&
        std::none_of(best.begin(), best.end(), is_it))
      best.push_back({item, 0});
  }
  return best;
}

SparseEntries UserSignals::shortlist_by_content(Index n, bool chosen, const ItemFilter& allowed) const {
  const SignalScratch& s = *scratch_;
  SparseEntries best;
  for (Index slot = n_seen_ + 1; slot < n_ranked_slots_ && !items_.signals.content.empty(); ++slot) {
    const float nearness = s.sums[kNeighbours / kWeightings][slot][kAll];
    if (items_.signals.chosen(s.item[slot]) == chosen && nearness > 0)
      best.push_back({s.item[slot], nearness});
  }
  keep_allowed(best, allowed);
  keep_strongest(best, n);
  return best;
}

}  // namespace fuserec
