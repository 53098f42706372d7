#include "fused/prox/entry_prox.h"

#include <numeric>
#include <tuple>

namespace fuserec {

void EntryProx::collect(const EntryPenalty& weights, const double* z, Index p, double shared) {
  levels_.clear();
  double n_sharing = weights.n_users - p;
  for (Index k = 0; k < p; ++k) {
    if (z[k] == shared) {
      ++n_sharing;
    } else {
      levels_.add(z[k]);
    }
  }
  levels_.add(shared, n_sharing);
  levels_.sort();
}

double EntryProx::penalty(const EntryPenalty& weights, const double* z, Index p, double shared) {
  collect(weights, z, p, shared);
  return weights.fusion * levels_.pair_penalty(weights.tau) +
         weights.sparsity * levels_.size_penalty(weights.tau);
}

// Adds TLP's tangent to the raters' weighted targets, and returns that of one other user.
double EntryProx::add_tangent(const EntryPenalty& weights, const double* z, Index p, double shared) {
  if (weights.tau == kInfinity) return 0;
  collect(weights, z, p, shared);
  levels_.linearise(weights.tau);
  const auto tangent = [&](double value) {
    return weights.fusion * levels_.tangent(value) + weights.relief(value);
  };
  const double of_shared = tangent(shared);
  for (Index k = 0; k < p; ++k) weighted_target[k] += z[k] == shared ? of_shared : tangent(z[k]);
  return p < weights.n_users ? of_shared : 0;
}

void EntryProx::add_part(const EntryPenalty& weights, Index p, double sign, double tangent, double* z_new) {
  const double l1 = weights.fusion, l2 = weights.sparsity, n0 = weights.n_users - p;
  prox_.clear();
  for (Index k = 0; k < p; ++k) prox_.add(k, weight[k], sign * weighted_target[k], true);
  prox_.solve([&](Index below) {
    const double above = p - below;
    return -(l1 * above * below + l2 * above + n0 * std::min(l1 * above, l1 * below + l2 - sign * tangent));
  });
  for (const OrderedProx::Run& run : prox_.runs()) {
    if (run.level <= 0) continue;
    for (Index k = run.begin; k < run.end; ++k) z_new[prox_.members()[k].id] = sign * run.level;
  }
}

// The z0 that costs least, given z. The cost is concave between 0 and the values of z, so it is one of those.
double EntryProx::shared_value(const EntryPenalty& weights, const double* z, Index p) {
  const double l1 =
      weights.fusion == 0 && weights.sparsity == 0 ? 1 : weights.fusion;  // Then a plain median.
  const double tau = weights.tau;
  sorted_.assign(z, z + p);
  std::sort(sorted_.begin(), sorted_.end());
  sums_.assign(p + 1, 0.0);
  std::partial_sum(sorted_.begin(), sorted_.end(), sums_.begin() + 1);
  const auto cost = [&](double v) {
    const auto rank = [&](double x) {
      return std::lower_bound(sorted_.begin(), sorted_.end(), x) - sorted_.begin();
    };
    const auto low = rank(v - tau), middle = rank(v), high = rank(v + tau), n_far = p - (high - low);
    const double near = (2 * middle - low - high) * v + sums_[high] - 2 * sums_[middle] + sums_[low];
    return l1 * (near + (n_far > 0 ? n_far * tau : 0)) + weights.sparsity * std::min(std::abs(v), tau);
  };
  // A precision on the diagonal is never zero.
  double best = 0, least = weights.sparsity == 0 && sorted_[0] > 0 ? kInfinity : cost(0);
  for (Index k = 0; k < p; ++k) {
    if (k > 0 && sorted_[k] == sorted_[k - 1]) continue;
    if (const double here = cost(sorted_[k]); here < (1 - 1e-12) * least)
      std::tie(best, least) = std::pair(sorted_[k], here);
  }
  return best;
}

double EntryProx::step(const EntryPenalty& weights, const double* z, Index p, double shared, double* z_new) {
  const double tangent = add_tangent(weights, z, p, shared);

  // Most entries are fused for everyone, which needs no sorting to confirm.
  double total_weight = 0, total_target = tangent * (weights.n_users - p);
  for (Index k = 0; k < p; ++k) {
    total_weight += weight[k];
    total_target += weighted_target[k];
  }
  const auto [level, share] = weights.common(total_weight, total_target);
  double largest_force = std::abs(tangent - share), largest_target = std::abs(tangent);
  for (Index k = 0; k < p; ++k) {
    largest_force = std::max(largest_force, std::abs(weighted_target[k] - weight[k] * level - share));
    largest_target = std::max(largest_target, std::abs(weighted_target[k]));
  }
  if (largest_target <= weights.sparsity || weights.keeps_fused(largest_force, p)) {
    std::fill_n(z_new, p, level);
    return weights.sparsity <= weights.fusion * p || level == 0 ? level : shared_value(weights, z_new, p);
  }

  std::fill_n(z_new, p, 0.0);
  add_part(weights, p, 1, tangent, z_new);
  add_part(weights, p, -1, tangent, z_new);
  return shared_value(weights, z_new, p);
}

}  // namespace fuserec
