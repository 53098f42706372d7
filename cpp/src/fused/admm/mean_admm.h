// ADMM on the coefficients, for fixed precision matrices (the thesis, section 3.2.2).
//
// Each column x has pair variables gamma = Dx, where D takes all differences, and multipliers y = rho u. The
// owners are updated in turn, each by solving its own block of
//
//   loss + c |x - anchor|^2 + y'(Dx - gamma) + rho/2 |Dx - gamma|^2,      where (D'Dx)_i = n x_i - sum(x).
//
// Then gamma is soft-thresholded and y ascends. Together those two are  y' = clip(y + rho Dx)  and
// gamma = Dx + (y - y')/rho, so only y is stored per pair, beside D'y and D'gamma per owner. The text's
// counts l_i - 1 and h_j - 1 should be the number of an owner's pairs. A pair outside the index set keeps its
// variable, with a threshold of 0.
#pragma once

#include <vector>

#include "fused/admm/pairs.h"
#include "fused/admm/step_size.h"
#include "fused/mean/mean_loss.h"

namespace fuserec {

class MeanAdmm {
 public:
  MeanAdmm(const Problem& problem, const Weights& weights, const Coefficients& start, Execution& execution);

  // Starts a DC step from this point. The multipliers stay, as a warm start.
  void anchor_at(const FusedState& point);
  // Sets rho, and inverts the owners' blocks.
  void balance();

  // One iteration. Returns its squared primal and dual residuals, in the scale of the objective.
  double iterate();

  Coefficients fused_coefficients();

 private:
  struct PairVariables {
    std::vector<double> multiplier;
    BalancedRho balanced{0.35, 0.35};
    double rho = 0;
  };

  // Calls visit(other rating, omega) for the non-zero pattern of a rating's row of Omega.
  template <class Visit>
  void for_row(Index rating, Visit visit) const;
  PairPenalty penalty_of(const Column& column) const;
  void invert_blocks(Index term);
  double update_owners(Index term);
  double update_pairs(Index column, int thread);

  const Problem& problem_;
  const Weights& weights_;
  Execution& execution_;
  MeanLoss loss_;
  BlockMatrices omega_;
  Buckets link_ends_;                // By rating. Link k has the ends 2k and 2k + 1.
  std::vector<Index> first_column_;  // Per term.
  std::vector<double> x_, anchor_, residual_;
  std::vector<double> force_, gamma_sum_;  // D'y and D'gamma.
  std::vector<PairVariables> pairs_;       // Per column.
  std::vector<Matrix> inverses_;           // Per term: a row per owner, holding the inverse of its block.
  PerThread<std::vector<double>> scratch_;
};

}  // namespace fuserec
