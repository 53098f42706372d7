// The choice model: which items will a user pick up? Several signals each score items from the user's
// history, and a ranker, fitted on held-out choices, combines them. docs/choices.md describes it.
#pragma once

#include <vector>

#include "choices/content.h"
#include "choices/ranker.h"
#include "choices/trend.h"
#include "support/pool.h"

namespace fuserec {

struct SignalScratch;

// What the signals have learned about the items.
struct ItemSignals {
  std::vector<Index> counts;  // Per item: how many users chose it.
  Timeline timeline;
  SparseMatrix precision;    // See item_precision.h.
  SparseMatrix transitions;  // No rows without times.
  Grid<float> taste;         // The items' embedding (data/embedding.h), padded to whole lines.
  Content content;
  bool graded = false;      // Whether choices differ in strength.
  Index n_shortlisted = 0;  // How many items the ranker sees for a short list.

  Index n_items() const { return count(counts); }
  bool timed() const { return transitions.rows > 0; }
  // Whether anybody chose the item. Any index may be given.
  bool chosen(Index item) const { return item >= 0 && item < n_items() && counts[item] > 0; }
};

struct ChoiceModel {
  ItemSignals signals;
  ChoiceRanker ranker;
  ChoiceRanker content_ranker;  // For items that nobody has chosen.

  // Derived by index().
  Trend trend;  // At the end of the data.
  void index() { trend = Trend(signals.timeline, signals.timeline.n_periods(), signals.n_items()); }

  Pool<SignalScratch> scratch;
};

}  // namespace fuserec
