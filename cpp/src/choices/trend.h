// How popular each item is, and was. Time is measured in periods that each hold an equal share of all
// choices, so its unit does not matter.
#pragma once

#include <array>
#include <vector>

#include "choices/history.h"
#include "linalg/sparse.h"

namespace fuserec {

struct Timeline {
  std::vector<double> boundaries;  // Rising. A period runs from one, inclusive, to the next.
  SparseMatrix counts;             // Periods x items. Without times there is one period.

  Index n_periods() const { return counts.rows; }
  Index period_of(double time) const;
};

Timeline fit_timeline(const Choices& choices, Execution& execution);

// Popularity as it stood after the first `n_periods`.
struct Trend {
  // The items' shares of all choices, and of choices whose weight decays slowly and quickly.
  static constexpr Index kRates = 3;

  Trend() = default;
  // Only the `n_ranked` leading items are put in order.
  Trend(const Timeline& timeline, Index n_periods, Index n_ranked);

  std::vector<std::array<float, kRates>> log_shares;  // Per item.
  std::vector<float> share;                           // Per item: the mean over the rates.
  std::vector<Index> leaders;                         // By falling share.
};

}  // namespace fuserec
