#pragma once

#include <string>
#include <vector>

#include "fuserec/options.h"

namespace fuserec {

enum class Status {
  converged,       // optimality <= tol
  max_iterations,  // stopped by Options::max_iter
  stalled,         // no step lowers the objective in floating point, yet optimality > tol
};

struct Phase {
  std::string name;
  double seconds = 0;
};

// How a fit went. All but n_factors and phases describe the fused model.
struct Summary {
  Status status = Status::converged;
  double objective = 0;
  // The size of a subgradient of the objective, in the scale of its curvature: 0 at a stationary point, and
  // about the square root of the relative gain that is left.
  double optimality = 0;
  int n_iter = 0;
  std::vector<double> history;  // The objective after each outer step.

  Penalties penalties;  // The weights used, defaults filled in.
  Penalties ceiling;    // About the largest weights that matter: beyond them all is fused, or zero.
  double precision_prior = 0;
  double pooled_variance = 0;  // The prior's s^2.
  int n_factors = 0;
  bool variance_bound_reached = false;  // Some omega_jj stopped at its bound: that variance has collapsed.
  Index n_correlated_items = 0;         // How many of the most rated items fit in the budget of pairs.

  std::vector<Phase> phases;  // Wall time; not saved with the model.
};

}  // namespace fuserec
