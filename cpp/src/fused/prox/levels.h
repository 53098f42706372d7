// A set of numbers as its distinct values with their counts, and the fusion penalty over all its pairs.
//
// The penalty on a difference d is J(d) = min(|d|, tau), which is L1 for an infinite tau. Since
// J(d) = |d| - max(|d| - tau, 0), replacing the second term by its tangent leaves an L1 problem with a linear
// term that lies above the true one. Lowering it therefore lowers the true objective.
#pragma once

#include <vector>

#include "support/numeric.h"

namespace fuserec {

class Levels {
 public:
  void clear() { levels_.clear(); }

  // Values come in rising order, or else sort() follows.
  void add(double value, double copies = 1) {
    if (!levels_.empty() && levels_.back().value == value) {
      levels_.back().copies += copies;
    } else {
      levels_.push_back({value, copies, 0});
    }
  }
  void sort();

  Index size() const { return count(levels_); }

  // The sum of J over all pairs, and over the values themselves.
  double pair_penalty(double tau) const;
  double size_penalty(double tau) const;

  // After linearise(), tangent(v) is the gradient of the sum of max(|d| - tau, 0) in a member of value v: the
  // number of values below v - tau, less the number above v + tau.
  void linearise(double tau);
  double tangent(double value) const;

 private:
  struct Level {
    double value;
    double copies;
    double tangent;
  };
  std::vector<Level> levels_;
};

}  // namespace fuserec
