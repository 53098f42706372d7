// ADMM on the precision matrices, for fixed residuals: the thesis's Algorithm 2, on the split Omega_i = Z_i.
//
// With y = rho U and r = rho + 2c, each user's matrix solves  S_i/2 - inverse(Omega_i)/2 + r Omega_i = B_i,
//
//   B_i = rho Z_i - y_i + 2c anchor_i,
//
// so it shares its eigenvectors with B_i - S_i/2, and an eigenvalue b becomes (b + sqrt(b^2 + 2r)) / 2r. The
// text's (3.24) omits c. Z is then solved entry by entry, with a mass of rho on the diagonal and 2 rho off
// it, where an entry appears twice. The text's (3.25) and (3.26) omit rho and that difference.
#pragma once

#include <vector>

#include "fused/admm/entry_ama.h"
#include "fused/admm/step_size.h"
#include "fused/precision/block_matrices.h"
#include "fused/problem.h"

namespace fuserec {

class PrecisionAdmm {
 public:
  // `start` lists every entry that gets variables.
  PrecisionAdmm(const Problem& problem, const Weights& weights, const PrecisionMatrices& start,
                Execution& execution);

  // Starts a DC step from this point. The multipliers stay, as a warm start.
  void anchor_at(const PrecisionMatrices& point, const std::vector<double>& residual);
  void balance();

  // One iteration. Returns its squared primal and dual residuals, in the scale of the objective.
  double iterate();

  // Z, which has the exact zeros and groups, but is positive definite only once it is close to Omega.
  PrecisionMatrices fused_matrices();

 private:
  struct Residuals {
    double violation = 0, movement = 0;
    Residuals& operator+=(const Residuals& other);
  };
  struct Scratch {
    std::vector<Index> members, position;
    std::vector<double> matrix, values, product;
    EntryAma ama;
  };

  Index n_entries() const { return count(pair_start_) - 1; }
  bool on_diagonal(Index entry) const { return entry < problem_.data.items.size; }
  Index first_node(Index entry) const { return slots_.start[entry] + entry; }
  std::vector<double> by_node(const PrecisionMatrices& matrices, const BlockMatrices& written_out) const;
  EntryProblem problem_of(Index entry) const;
  void update_matrix(Index block, Scratch& scratch);
  Residuals update_entry(Index entry, Scratch& scratch);

  const Problem& problem_;
  const Weights& weights_;
  Execution& execution_;
  const std::vector<PrecisionMatrices::Entry>
      entries_;  // They follow the diagonal's, which are one per item.
  BlockMatrices omega_;
  std::vector<double> residual_;

  // An entry's nodes are consecutive: first that of the users who did not rate it, then one per slot.
  Buckets slots_;
  std::vector<Index> node_of_;                           // Per slot.
  std::vector<double> z_, y_, anchor_, target_, force_;  // Per node. The target is Omega + U.
  std::vector<Offset> pair_start_;                       // Per entry.
  std::vector<double> multiplier_;

  BalancedRho balanced_{1, 16};
  double rho_ = 0;
  double ama_precision_ = 0;  // Follows the residuals down.
  PerThread<Scratch> scratch_;
};

}  // namespace fuserec
