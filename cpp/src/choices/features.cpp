#include "choices/features.h"

#include <cmath>

#include "choices/kernels.h"

namespace fuserec {
namespace {

constexpr float kLeastShare = 0.02f;  // Added before the logarithm.
// The prior weights of the logarithms.
constexpr float kPriorPopularity = 0.8f, kPriorLeading = 0.4f, kPriorHelping = 0.1f;
constexpr double kChoicesForHalfPrior = 100;  // With fewer, the prior is mostly popularity.

// The features before those of the signals.
enum Feature { kConstant, kHistoryLength, kMainstream, kPrecisionPeak, kNearest, kPopularity };

Index n_rates(const ItemSignals& signals) { return signals.timed() ? Trend::kRates : 1; }

// The signals that say anything on this kind of data.
std::vector<Index> used_signals(const ItemSignals& signals) {
  std::vector<Index> used{kPrecision, kSecondHop, kBroadTaste, kMiddleTaste, kTaste};
  const auto add_if = [&](bool condition, std::initializer_list<Index> more) {
    if (condition) used.insert(used.end(), more);
  };
  const auto of = [](Index signal, Index weighting) { return signal + weighting; };
  add_if(!signals.timed(), {kPrecisionSquares});
  add_if(signals.graded, {of(kPrecision, kKeen)});
  add_if(signals.timed(), {of(kPrecision, kRecent), of(kPrecision, kLatest), of(kTransitions, kRecent),
                           of(kTransitions, kLatest), kLatestTaste});
  add_if(!signals.content.empty(), {kWords, kNeighbours});
  add_if(!signals.content.empty() && signals.timed(), {of(kWords, kLatest), of(kNeighbours, kLatest)});
  return used;
}

// Content has a scale of its own, and may be absent from the most promising items without being weak
// elsewhere.
float least_peak(Index signal) {
  if (signal < kNeighbours || signal >= kSecondHop) return 1e-4f;
  return signal < kWords ? 1 : 0.3f;
}

// An item's popularity is guessed from its neighbours'. Without any, it is that of an item with no choices.
void borrow_popularity(const ItemView& view, Index item, Index k, Panel& out) {
  const SparseRow near = view.neighbours(item);
  for (Index rate = 0; rate < n_rates(view.signals); ++rate) {
    float total = 1e-6f, sum = total * view.trend.log_shares[view.trend.leaders.back()][rate];
    for (Index t = 0; t < near.size; ++t) {
      total += borrowing_weight(near.value[t]);
      sum += borrowing_weight(near.value[t]) * view.trend.log_shares[near.column[t]][rate];
      out(kNearest, k) = std::max(out(kNearest, k), near.value[t]);
    }
    out(kPopularity + rate, k) = sum / total;
  }
}

}  // namespace

Panel measure(const UserSignals& user, const std::vector<Index>& items, Basis basis) {
  return basis == Basis::choices ? user.measure(items) : user.measure_by_content(items);
}

Panel ranker_features(const UserSignals& user, const std::vector<Index>& items, Basis basis,
                      const Panel& signals) {
  const ItemView& view = user.items();
  const std::vector<Index> used = used_signals(view.signals);
  const Index n = count(items), rates = n_rates(view.signals);
  Panel out(kPopularity + rates + 2 * count(used), n);
  std::fill_n(out.row(kConstant), n, 1.0f);
  std::fill_n(out.row(kHistoryLength), n, std::log(float(1 + user.n_counted())));
  std::fill_n(out.row(kMainstream), n, user.mainstream());
  std::fill_n(out.row(kPrecisionPeak), n, std::log(user.peaks()[kPrecision] + 1e-3f));
  for (Index k = 0; k < n; ++k) {
    if (basis == Basis::content) {
      borrow_popularity(view, items[k], k, out);
      continue;
    }
    for (Index rate = 0; rate < rates; ++rate)
      out(kPopularity + rate, k) = view.trend.log_shares[items[k]][rate];
  }
  Index row = kPopularity + rates;
  for (const Index signal : used) {
    const float peak = std::max(user.peaks()[signal], least_peak(signal));
    share_and_logarithm(signals.row(signal), out.width(), 1 / peak, kLeastShare, out.row(row),
                        out.row(row + 1));
    row += 2;
  }
  return out;
}

std::vector<float> prior_weights(const ItemSignals& signals, Basis basis) {
  std::vector<float> weights(kPopularity);
  weights.resize(kPopularity + n_rates(signals), kPriorPopularity / float(n_rates(signals)));
  const double n_choices = std::accumulate(signals.counts.begin(), signals.counts.end(), 0.0);
  const float trust = basis == Basis::content ? 1 : float(n_choices / (n_choices + kChoicesForHalfPrior));
  for (const Index signal : used_signals(signals)) {
    const bool leading = signal == (basis == Basis::choices ? kPrecision : kWords);
    const bool helping = signal == kWords || signal == Index(kTransitions) + kLatest;
    weights.insert(weights.end(), {0, trust * (leading ? kPriorLeading : helping ? kPriorHelping : 0)});
  }
  return weights;
}

}  // namespace fuserec
