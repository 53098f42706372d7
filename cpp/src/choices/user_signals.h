// One user's signals. Each is a sum over the user's items, with weights that stress all of them, the keenest
// or the latest. The sparse signals touch only their non-zeros, so the cost does not depend on the catalogue.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "choices/choice_model.h"

namespace fuserec {

// The ways to weigh a history. A disliked item has no weight in any.
enum Weighting { kAll, kKeen, kRecent, kLatest, kWeightings };
struct alignas(16) Weightings : std::array<float, kWeightings> {};

inline void add_scaled(Weightings& sum, float factor, const Weightings terms) {
  for (Index w = 0; w < kWeightings; ++w) sum[w] += factor * terms[w];
}

// The first row of each signal. Those that are kWeightings apart have a row per weighting.
enum Signal {
  kPrecision = 0,
  // Without times that row is free. It sums signed squares, which tell one strong tie from many weak ones.
  kPrecisionSquares = kPrecision + kLatest,
  kTransitions = kPrecision + kWeightings,
  kNeighbours = kTransitions + kWeightings,  // The user's items that are nearest by content.
  kWords = kNeighbours + kWeightings,        // The sum of the cosines with the user's items.
  kSecondHop = kWords + kWeightings,         // The precision again, from the items that it favours.
  kBroadTaste,                               // The leading directions of the embedding,
  kMiddleTaste,                              // a third of them,
  kTaste,                                    // all of them,
  kLatestTaste,                              // and all of them for the latest items.
  kSignals
};

inline constexpr Index kSparseSignals = 3;  // The precision, the transitions and the neighbours.

// Arrays over all items and words, which a UserSignals clears where the one before it wrote.
struct SignalScratch {
  std::vector<Index> slot;  // Per item: its place in the arrays below, or 0, where all sums are zero.
  Index n_slots = 1;
  std::vector<Index> item;
  std::vector<Weightings> sums[kSparseSignals];
  std::vector<float> second_hop;
  std::vector<Weightings> profile;  // Per word.
  std::vector<Index> words;         // Those that are set.
};

// The items of a model and of one call, at one time.
struct ItemView {
  const ItemSignals& signals;
  const Trend& trend;
  const ItemContent& added;

  SparseRow words(Index item) const { return row(&ItemContent::words, item); }
  SparseRow neighbours(Index item) const { return row(&ItemContent::neighbours, item); }

 private:
  SparseRow row(SparseMatrix ItemContent::* matrix, Index item) const {
    const Index n = signals.n_items();
    return item < n ? row_of(signals.content.*matrix, item) : row_of(added.*matrix, item - n);
  }
};

using ItemFilter = std::function<bool(Index)>;

class UserSignals {
 public:
  UserSignals(const ItemView& view, std::shared_ptr<SignalScratch> scratch);

  // The history must outlive the use of the result.
  void load(History history);
  // Loads the terms that the k-th item of another's history adds to its signals.
  void load_term(const UserSignals& whole, Index k);

  const ItemView& items() const { return items_; }
  History history() const { return history_; }
  Index n_counted() const { return n_counted_; }  // The items of the history that have any weight.
  // The mean log popularity of those, against that of an average item.
  float mainstream() const { return mainstream_; }
  bool has_seen(Index item) const;  // Of the model's items.

  // The n most promising of the allowed items that somebody chose, by a fixed sum of the sparse signals and
  // the trend. The leading items of the trend are added. They are in no order, and the user has seen none of
  // them. A null filter allows all.
  SparseEntries shortlist(Index n, const ItemFilter& allowed) const;
  // Likewise by content alone, among the items that somebody chose or those that nobody did.
  SparseEntries shortlist_by_content(Index n, bool chosen, const ItemFilter& allowed) const;

  // A row per Signal and a column per item, which must be the model's.
  Panel measure(const std::vector<Index>& items) const;
  // The same for any items, from content alone: an item borrows the signals of its neighbours.
  Panel measure_by_content(const std::vector<Index>& items) const;
  // Per Signal: its largest value among the user's most promising items.
  const std::array<float, kSignals>& peaks() const { return peaks_; }

 private:
  void clear();
  void reserve(Index n_more);
  Index slot_of(Index item);
  void add_row(SparseRow row, const Weightings& weights, Index signal);
  void prefetch_item(Index item) const;
  void add_item(Index item, const Weightings& weights);
  void mark_seen();
  void add_second_hop();
  void rank_roughly();
  SparseEntries most_promising(Index n, const ItemFilter& allowed) const;
  void measure_words(const std::vector<Index>& items, Panel& out) const;

  const ItemView items_;
  const std::shared_ptr<SignalScratch> scratch_;
  History history_;
  std::vector<Weightings> weights_;  // Per choice.
  Index n_counted_ = 0;
  float mainstream_ = 0;
  Index n_seen_ = 0;  // The seen items have the slots from 1 to this.
  Index n_ranked_slots_ = 0;
  Panel taste_;               // For all items, and for the latest.
  SparseEntries ranked_;      // The unseen items that a signal has reached, with their rough scores.
  std::vector<Index> seeds_;  // The best of the former.
  std::array<float, kSignals> peaks_{};
};

// The weight with which an item borrows from a neighbour at this cosine.
inline float borrowing_weight(float cosine) { return square(cosine) * cosine; }

}  // namespace fuserec
