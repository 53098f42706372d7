// Lowers the objective over the precision matrices, for fixed residuals.
//
// The method is proximal gradient over a working set of entries. With Sigma_i the inverse of Omega_i, a
// user's copy of entry (j, l) has gradient e_j e_l - Sigma_jl and curvature Sigma_jj Sigma_ll + Sigma_jl^2,
// both halved on the diagonal (where the two curvature terms are one). Each copy steps by its own curvature,
// times a common Barzilai-Borwein length, and EntryProx fuses and thresholds them. Nearly singular matrices
// add a barrier to that model (StiffBlocks), and coordinate descent then solves it over their entries. A step
// that raises the objective or leaves the positive definite matrices is shortened.
#pragma once

#include <optional>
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
  static constexpr Index kEntryGrain = 64;

  // Entries 0..n_items-1 are the diagonal. Most entries have one value for all users, and then cost a step
  // next to nothing. The others are called split.
  struct Point {
    std::vector<double> shared;       // Per entry.
    std::vector<std::uint8_t> split;  // Per entry.
    Buffer<double> covariance;        // Per slot.
    std::vector<int> rank;            // Per block, and the next per rating: for StiffBlocks.
    Buffer<Leading> leading;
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

  // The loss at point_, for one copy or summed over an entry's. The curvature leaves out StiffBlocks' part.
  struct Loss {
    double linear = 0;  // The slope of 1/2 e' Omega e.
    double slope = 0, curvature = 0;
  };
  struct EntryLoss {
    Loss total;
    double largest_slope = 0, largest_curvature = 0;  // In size, of one copy.
    Index n_stiff = 0;
  };
  struct StiffCopy {
    Index a, b;
    Index position;  // Among the entry's copies.
  };
  struct Scratch {
    EntryProx prox;
    std::vector<double> z, z_before, z_new;  // Per copy of an entry.
    std::vector<StiffBlocks::Derivatives> barriers;
    BlockInverse inverse;
  };

  void load(PrecisionMatrices matrices);
  Move invert(Point& point, Buffer<double>& value);
  bool is_diagonal(Index entry) const { return entry < problem_.data.items.size; }
  Index n_raters(Index entry) const { return copy_start_[entry + 1] - copy_start_[entry]; }
  const Copy* copies_of(Index entry) const { return copies_.data() + copy_start_[entry]; }
  EntryPenalty penalty_of(Index entry, const Weights& weights) const;
  // Writes the values of an entry's copies to z.
  void gather(Index entry, const Point& point, const Buffer<double>& value, std::vector<double>& z) const;
  // The prior and the penalty of an entry with these values.
  double price(Index entry, const std::vector<double>& z, double shared, const Weights& weights,
               Scratch& scratch) const;
  double price_together(Index entry, double value, const Weights& weights) const;

  // These are in proposal.cpp.
  Loss loss_of(const Copy& copy, const std::vector<double>& residual) const;
  void linearise(const std::vector<double>& residual);
  Move propose(const std::vector<double>& residual, const Weights& weights);
  double descend_entry(Index entry, const std::vector<double>& residual, const Weights& weights,
                       Scratch& scratch);
  std::optional<double> descend_together(Index entry, const Weights& weights, const Scratch& scratch,
                                         double damping);
  double descend_apart(Index entry, const std::vector<double>& residual, const Weights& weights,
                       Scratch& scratch, double damping);
  Move move_of(Index entry, const std::vector<double>& residual, const Weights& weights, Scratch& scratch);

  const Problem& problem_;
  Execution& execution_;
  BlockMatrices omega_;
  std::vector<PrecisionMatrices::Entry> entries_;
  std::vector<Index> copy_start_;  // Per entry.
  Buffer<Copy> copies_;
  std::vector<Index> block_order_;  // By falling number of links.
  Point point_, trial_;
  Buffer<double> trial_value_;  // Per slot. Until invert() fills it, it is set only for split entries.
  std::vector<EntryLoss> losses_;
  Buffer<StiffCopy> stiff_copies_;  // An entry's begin where its copies do.
  StiffBlocks stiff_;
  double lipschitz_ = 1.5;
  PerThread<Scratch> scratch_;
};

}  // namespace fuserec
