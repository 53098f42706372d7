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

// Both move `state` to a stationary point, and fill in the summary's status, objective, optimality, n_iter and
// history. They leave state.precision alone unless the problem learns it.

// Alternates MeanSolver and PrecisionSolver. Each lowers the objective, so the constant c of the thesis's (3.11)
// is not needed.
Summary solve_fast(const Problem& problem, const Weights& weights, const Stopping& stopping, FusedState& state,
                   Execution& execution);

}  // namespace fuserec
