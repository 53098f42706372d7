// The penalty on one entry of all users' precision matrices, and its proximal map in closed form.
//
// p users rated the entry and have values z. The other n0 share one value z0, which has no data term. With
// l1 = precision_fusion, l2 = sparsity, and c z0 the part of TLP's tangent that falls on z0,
//
//   minimise  sum_i w_i/2 (z_i - a_i)^2 + l1 sum_{i<k} |z_i - z_k| + l2 sum_i |z_i| - c z0.
//
// Cut at a positive level: if k raters lie above it, then z0 goes to the cheaper side, and the cut costs
//
//   F(k; c) = l1 k (p - k) + l2 k + min(n0 l1 k, n0 (l1 (p - k) + l2) - c).
//
// F is concave in k, so the positive part of z is that of an OrderedProx with the increments of F as slopes.
// The negative part is its mirror image, with -a and -c, and z0 is a weighted median of z and 0. The thesis
// instead iterates over pairs and thresholds afterwards, which under TLP is not always exact.
#pragma once

#include <optional>
#include <vector>

#include "fused/prox/levels.h"
#include "fused/prox/ordered_prox.h"

namespace fuserec {

struct EntryPenalty {
  double fusion = 0;
  double sparsity = 0;  // 0 on the diagonal.
  double tau = kInfinity;
  Index n_users = 0;

  // True if forces of at most this size cannot tear any of p raters from the other users.
  bool keeps_fused(double largest_force, Index p) const {
    return largest_force <= fusion * std::max<double>(n_users - p, 0.5 * n_users);
  }

  // The penalty if all users have this value.
  double together(double value) const { return sparsity * n_users * std::min(std::abs(value), tau); }
  // What TLP's tangent at this value takes back from one user's sparsity.
  double relief(double value) const { return std::abs(value) > tau ? std::copysign(sparsity, value) : 0; }

  // The best value for all users at once, given the sums of w and of w a.
  struct Common {
    double level;
    double share;  // Each user's, of the sparsity's subgradient.
  };
  Common common(double weight, double weighted_target) const {
    const double excess = std::abs(weighted_target) - sparsity * n_users;
    const double level = excess > 0 ? std::copysign(excess, weighted_target) / weight : 0;
    return {level, (weighted_target - weight * level) / n_users};
  }

  // EntryProx::step from sums alone, where all users have the value z, or nothing if some may part.
  // largest_force(level) must bound |w (a - level)| over the p raters.
  template <class LargestForce>
  std::optional<double> step_together(Index p, double z, double weight, double weighted_target,
                                      LargestForce largest_force) const {
    const auto [level, share] = common(weight, weighted_target + n_users * relief(z));
    const bool stays = keeps_fused(largest_force(level) + std::abs(relief(z) - share), p);
    return stays && (sparsity <= fusion * p || level == 0) ? std::optional(level) : std::nullopt;
  }
};

class EntryProx {
 public:
  // The penalty on values z of p raters, and `shared` for everyone else.
  double penalty(const EntryPenalty& weights, const double* z, Index p, double shared);

  // Fill these with w and w a, then call step().
  std::vector<double> weight;
  std::vector<double> weighted_target;

  // Solves the problem above with TLP linearised at (z, shared). Writes z_new and returns the new z0.
  double step(const EntryPenalty& weights, const double* z, Index p, double shared, double* z_new);

 private:
  void collect(const EntryPenalty& weights, const double* z, Index p, double shared);
  double add_tangent(const EntryPenalty& weights, const double* z, Index p, double shared);
  void add_part(const EntryPenalty& weights, Index p, double sign, double tangent, double* z_new);
  double shared_value(const EntryPenalty& weights, const double* z, Index p);

  Levels levels_;
  OrderedProx prox_;
  std::vector<double> sorted_, sums_;
};

}  // namespace fuserec
