// One variable for each pair of n values, which is how the published algorithm handles the penalty
//
//   sum over the pairs i < k in the index set of   w |x_i - x_k|.
//
// The index set holds the pairs that were within tau of each other when the DC step began: all of them under
// L1. A pair's multiplier y_ik lies in [-w, w], and is 0 outside the set. ADMM (for the coefficients) and AMA
// (for a precision entry) both move it by the projected step  y <- clip(y + step (x_i - x_k)).
#pragma once

#include <vector>

#include "support/kernel.h"
#include "support/numeric.h"

namespace fuserec {

inline Offset n_pairs(Offset n) { return n * (n - 1) / 2; }

struct PairPenalty {
  Index n;
  double weight;
  double first_weight;   // Of the pairs with value 0, which may stand for several.
  const double* anchor;  // The values at the start of the DC step.
  double tau;
};

// The step from multipliers `from` to `to`, which may be the same. They are stored by i and then k. force[i]
// becomes the sum of value i's multipliers, which is the penalty's subgradient. Returns the squared length of
// the step.
FUSEREC_KERNEL(double, ascend_pairs,
               (const PairPenalty& pairs, const double* x, double step, const double* from, double* to,
                double* force));

// A multiplier strictly inside its range says that its pair is fused. The iterates only approach equality, so
// results are averaged over the connected groups of such pairs.
class FusedGroups {
 public:
  void find(const PairPenalty& pairs, const double* multiplier);
  void average(double* values);

 private:
  Index root(Index k);

  std::vector<Index> parent_, size_;
  std::vector<double> total_;
};

}  // namespace fuserec
