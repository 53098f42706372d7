// Lowers the objective over the coefficients, for fixed precision matrices.
//
// The method is accelerated proximal gradient in a diagonal metric D, the curvature of each coefficient, so
// that a user with a thousand ratings and one with five both take steps of their own size. OrderedProx makes
// that exact for fusion, with no pair variables and nothing of size features^2 per owner. The loss is
// quadratic, so the gradient at the extrapolated point is extrapolated too, and a step costs one evaluation.
// Momentum restarts when it stops helping, and a step that would raise the objective is not taken.
#pragma once

#include <vector>

#include "fused/mean/mean_loss.h"
#include "fused/prox/levels.h"
#include "fused/prox/ordered_prox.h"

namespace fuserec {

class MeanSolver {
 public:
  MeanSolver(const Problem& problem, const Coefficients& start, Execution& execution);

  // Linearises TLP here, and steps until the violation of optimality is at most max(tol, reduction times its
  // first value). Returns that first value.
  double descend(const BlockMatrices& omega, const Weights& weights, double tol, double reduction);

  // Under TLP, tries moves that no small step can make (see jumps.cpp). Returns whether it took one.
  bool jump(const BlockMatrices& omega, const Weights& weights);

  Coefficients coefficients() const { return loss_.unflatten(x_); }
  const std::vector<double>& residual() const { return residual_; }

  // The fusion penalties and the ridge.
  double penalty(const Weights& weights);
  // The number of distinct values, over all columns: the fit's degrees of freedom.
  Offset n_levels();

 private:
  struct Move {
    double length = 0;     // d'Dd, for d = trial - extrapolated point
    double bend = 0;       // d'Hd
    double change = 0;     // Of the objective with TLP linearised, from x to trial
    double fusion = 0;     // The L1 penalty at trial
    double overshoot = 0;  // Positive if the step turned back against the momentum
    Move& operator+=(const Move& other);
  };
  struct Scratch {
    OrderedProx prox;
    Levels levels;
  };

  void sort_columns();
  Levels& levels_of(const Column& column, int thread);
  double prepare(const BlockMatrices& omega, const Weights& weights);
  // Moves x and all that prepare() set. Returns the violation of optimality that it removed.
  double settle_levels(const BlockMatrices& omega, double tol);
  double propose(const Column& column, double fusion, double momentum, int thread);
  Move try_step(const BlockMatrices& omega, const Weights& weights, double momentum);

  Index propose_joins(const Column& column, double fusion, double tau);
  Index propose_partings(const Column& column, const Buckets& equals, double fusion, double tau);
  std::vector<Buckets> equal_owners() const;
  bool take_trial_if_lower(const BlockMatrices& omega, const Weights& weights);

  const Problem& problem_;
  Execution& execution_;
  MeanLoss loss_;
  std::vector<double> x_, previous_x_, trial_x_;
  std::vector<double> gradient_, previous_gradient_, trial_gradient_;
  std::vector<double> residual_, trial_residual_;
  std::vector<double> metric_, tangent_;
  std::vector<Index> order_, trial_order_;  // Per column, the owners by rising value.
  double value_ = 0;                        // Of the loss at x.
  double lipschitz_ = 2;                    // Steps are 1 / (lipschitz D).
  PerThread<Scratch> scratch_;
};

}  // namespace fuserec
