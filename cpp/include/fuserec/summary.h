#pragma once

#include <string>
#include <vector>

#include "fuserec/options.h"

namespace fuserec {

enum class Status {
  converged,       // every stage met its criterion
  max_iterations,  // a stage was stopped by Options::max_iter
  stalled,         // no step lowers the objective in floating point, yet optimality > tol
};

struct Phase {
  std::string name;
  double seconds = 0;
};

// How a fit went.
struct Summary {
  Status status = Status::converged;  // Of the whole fit.
  bool has_fused_model = true;
  int n_sweeps = 0;  // Of the factor stage.

  // The next four describe the fused model if there is one. Otherwise they describe the factor stage: its
  // objective is minus the leave-one-out log-likelihood per rating, and its optimality the last gain per
  // sweep.
  double objective = 0;
  // The size of a subgradient of the objective, in the scale of its curvature: 0 at a stationary point, and
  // about the square root of the relative gain that is left.
  double optimality = 0;
  int n_iter = 0;
  std::vector<double> history;  // The objective after each outer step.

  Penalties penalties;  // The weights used, defaults filled in. Sparsity is empty if a test chose the links.
  Penalties ceiling;    // About the largest weights that matter: beyond them all is fused, or zero.
  double precision_prior = 0;
  double pooled_variance = 0;  // The prior's s^2.
  int n_factors = 0;
  bool variance_bound_reached = false;  // Some omega_jj stopped at its bound: that variance has collapsed.
  Index n_correlated_items = 0;         // How many items may have links.
  std::int64_t n_linked_pairs = 0;      // Pairs of ratings within users that the links join.

  std::vector<Phase> phases;  // Wall time; not saved with the model.
};

}  // namespace fuserec
