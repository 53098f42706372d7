// Lowers the objective over the precision matrices, for fixed residuals.
//
// The method is proximal gradient over a working set of entries. With Sigma_i the inverse of Omega_i, a
// user's copy of entry (j, l) has gradient e_j e_l - Sigma_jl and curvature Sigma_jj Sigma_ll + Sigma_jl^2,
// both halved on the diagonal (where the two curvature terms are one). Each copy steps by its own curvature,
// times a common Barzilai-Borwein length, and EntryProx fuses and thresholds them. A step that raises the
// objective or leaves the positive definite matrices is shortened.
#pragma once

#include <vector>

#include "fused/precision/block_inverse.h"
#include "fused/precision/kkt_screening.h"
#include "fused/precision/stiff_blocks.h"
#include "fused/problem.h"
#include "fused/prox/entry_prox.h"

namespace fuserec {

class PrecisionSolver {
 public:
  // Entries of `start` that leave some matrix indefinite, as those from other data may, are shrunk.
  PrecisionSolver(const Problem& problem, PrecisionMatrices start, Execution& execution);

  const BlockMatrices& omega() const { return omega_; }
  // Without the entries that are zero for everyone.
  PrecisionMatrices matrices() const;

  // Drops those entries from the working set, and adds all that should leave zero.
  void update_working_set(KktScreening& screen, const std::vector<double>& residual, const Weights& weights);

  // Steps until the violation of optimality is at most max(tol, reduction times its first value), with TLP
  // linearised afresh at each step. Returns that first value.
  double descend(const std::vector<double>& residual, const Weights& weights, double tol, double reduction);

  // All of the objective but the coefficients' penalty.
  double objective(const std::vector<double>& residual, const Weights& weights);

 private:
  // Values per copy are grouped by entry, so that the pass over entries and the pass over blocks each write
  // their own memory in order. Entries 0..n_items-1 are the diagonal.
  struct Point {
    Buffer<double> copy;
    std::vector<double> shared;
    Buffer<double> covariance;  // Per slot.
    Buffer<double> leading;     // Per rating, for StiffBlocks.
    double log_determinant = 0;
  };
  struct Move {
    double length = 0;  // d'Dd
    double bend = 0;    // d'(change of the gradient)
    double change = 0;  // Of the objective
    Move& operator+=(const Move& other);
  };
  struct Copy {
    Index slot, a, b;
    float product_correction;
    double product(const std::vector<double>& residual) const {
      return residual[a] * residual[b] + product_correction;
    }
  };

  void load(PrecisionMatrices matrices);
  EntryPenalty penalty_of(Index entry, const Weights& weights) const;
  Move propose(Index entry, const std::vector<double>& residual, const Weights& weights, int thread);
  Move propose_all(const std::vector<double>& residual, const Weights& weights);
  Move invert(Point& point, Buffer<double>& value);

  const Problem& problem_;
  Execution& execution_;
  BlockMatrices omega_;
  std::vector<PrecisionMatrices::Entry> entries_;
  std::vector<Index> copy_start_;  // Per entry.
  Buffer<Copy> copies_;
  Buffer<Index> copy_of_;  // Per slot.
  Point point_, trial_;
  Buffer<double> trial_value_;  // Per slot.
  Buffer<double> give_;         // Per copy: its trial value's response to a pull on it.
  StiffBlocks stiff_;
  double lipschitz_ = 1.5;
  PerThread<EntryProx> prox_;
  PerThread<std::vector<double>> products_;  // e_a e_b, per copy of an entry.
  PerThread<BlockInverse> inverse_;
};

}  // namespace fuserec
