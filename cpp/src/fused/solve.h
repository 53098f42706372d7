// The two solvers of the fused model.
#pragma once

#include "fused/problem.h"
#include "fuserec/summary.h"
#include "support/execution.h"

namespace fuserec {

struct Stopping {
  double tol;
  int max_iter;
};

// Both move `state` to a stationary point, and fill in the summary's status, objective, optimality, n_iter
// and history. They leave state.precision alone unless the problem learns it.

// Alternates MeanSolver and PrecisionSolver. Each lowers the objective, so the constant c of the thesis's
// (3.11) is not needed.
Summary solve_fast(const Problem& problem, const Weights& weights, const Stopping& stopping,
                   FusedState& state, Execution& execution);

// The published algorithm, which is the cross-check and the baseline of the fast one. It needs weights.prior
// = 0.
Summary solve_admm(const Problem& problem, const Weights& weights, const Stopping& stopping,
                   FusedState& state, Execution& execution);

}  // namespace fuserec
