// The part of UserSignals that gives the signals of some items.
#include "choices/kernels.h"
#include "choices/user_signals.h"

namespace fuserec {

void UserSignals::measure_words(const std::vector<Index>& items, Panel& out) const {
  for (Index k = 0; k < count(items) && !scratch_->words.empty(); ++k) {
    const SparseRow words = items_.words(items[k]);
    Weightings sum{};
    for (Index t = 0; t < words.size; ++t)
      add_scaled(sum, words.value[t], scratch_->profile[words.column[t]]);
    for (Index w = 0; w < kWeightings; ++w) out(kWords + w, k) = sum[w];
  }
}

Panel UserSignals::measure(const std::vector<Index>& items) const {
  const SignalScratch& s = *scratch_;
  Panel out(kSignals, count(items));
  for (Index k = 0; k < count(items); ++k) {
    const Index slot = s.slot[items[k]];
    for (Index signal = 0; signal < kSparseSignals; ++signal) {
      for (Index w = 0; w < kWeightings; ++w) out(signal * kWeightings + w, k) = s.sums[signal][slot][w];
    }
    out(kSecondHop, k) = s.second_hop[slot];
  }
  float* const tastes[] = {out.row(kBroadTaste), out.row(kMiddleTaste), out.row(kTaste),
                           out.row(kLatestTaste)};
  taste_products(items_.signals.taste, taste_, items.data(), count(items), tastes);
  measure_words(items, out);
  return out;
}

Panel UserSignals::measure_by_content(const std::vector<Index>& items) const {
  // The weights of the user's items, by slot.
  std::vector<const Weightings*> seen{nullptr};
  for (Index k = 0; k < history_.size; ++k) {
    if (history_[k].item < items_.signals.n_items()) seen.push_back(&weights_[k]);
  }
  Panel out(kSignals, count(items));
  std::vector<Index> lenders;
  for (Index k = 0; k < count(items); ++k) {
    const SparseRow near = items_.neighbours(items[k]);
    lenders.assign(near.column, near.column + near.size);
    const Panel lent = measure(lenders);
    Panel weights(1, near.size);
    Weightings owned{};
    float total = 1e-9f;
    for (Index t = 0; t < near.size; ++t) {
      total += weights(0, t) = borrowing_weight(near.value[t]);
      if (has_seen(lenders[t])) add_scaled(owned, weights(0, t), *seen[scratch_->slot[lenders[t]]]);
    }
    for (Index signal = 0; signal < kSignals; ++signal)
      out(signal, k) = dot(lent.row(signal), weights.row(0), lent.width()) / total;
    for (Index w = 0; w < kWeightings; ++w) out(kNeighbours + w, k) = owned[w];
  }
  measure_words(items, out);
  return out;
}

}  // namespace fuserec
