// One entry of Z, for all users at once: the thesis's (3.26), by accelerated AMA (Chi and Lange, 2015).
//
//   minimise  mass/2 |z - a|^2 + sum over the values in the sparsity set of  s_i |z_i|  + the pair penalty.
//
// Value 0 stands for all the users who did not rate the entry, so its penalties count that many times. Its
// mass is that of one rater: it has no data, and a larger one would only hold the others back.
//
// Given the multipliers y, z = soft-threshold(a - D'y / mass), and y then takes a projected step with
// Nesterov's momentum. The thesis thresholds once, after fusing, which is exact only if every value is in the
// sparsity set.
#pragma once

#include <vector>

#include "fused/admm/pairs.h"

namespace fuserec {

struct EntryProblem {
  PairPenalty pairs;
  double sparsity, first_sparsity;
  double mass;
};

class EntryAma {
 public:
  // Continues from `multiplier` and its `force` until each value's squared step is below `precision`.
  void solve(const EntryProblem& entry, const double* a, double precision, double* multiplier, double* force,
             double* z);

  // z again, with the fused groups exactly equal.
  void fuse(const EntryProblem& entry, const double* a, const double* multiplier, const double* force,
            double* z);

 private:
  void set_thresholds(const EntryProblem& entry);

  std::vector<double> threshold_;
  std::vector<double> ahead_, previous_, previous_force_;
  FusedGroups groups_;
};

}  // namespace fuserec
