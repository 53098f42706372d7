#include "fused/admm/entry_ama.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr int kMostSteps = 30;  // The next ADMM iteration continues from the same multipliers.

double soft_threshold(double value, double threshold) {
  return value - std::clamp(value, -threshold, threshold);
}

}  // namespace

void EntryAma::set_thresholds(const EntryProblem& entry) {
  threshold_.resize(entry.pairs.n);
  for (Index k = 0; k < entry.pairs.n; ++k) {
    const bool in_set = std::abs(entry.pairs.anchor[k]) <= entry.pairs.tau;
    threshold_[k] = in_set ? (k == 0 ? entry.first_sparsity : entry.sparsity) / entry.mass : 0;
  }
}

void EntryAma::solve(const EntryProblem& entry, const double* a, double precision, double* multiplier,
                     double* force, double* z) {
  const Index n = entry.pairs.n;
  const Offset size = n_pairs(n);
  set_thresholds(entry);
  previous_force_.assign(force, force + n);
  const auto set_z = [&](double momentum) {
    for (Index k = 0; k < n; ++k) {
      const double extrapolated = force[k] + momentum * (force[k] - previous_force_[k]);
      z[k] = soft_threshold(a[k] - extrapolated / entry.mass, threshold_[k]);
    }
  };

  for (int step = 0; step < kMostSteps; ++step) {
    const double momentum = std::max(step - 1, 0) / (step + 2.0);
    set_z(momentum);
    previous_force_.assign(force, force + n);
    const double* from = multiplier;
    if (momentum > 0) {
      ahead_.resize(size);
      for (Offset k = 0; k < size; ++k) ahead_[k] = multiplier[k] + momentum * (multiplier[k] - previous_[k]);
      from = ahead_.data();
    }
    if (step > 0) previous_.assign(multiplier, multiplier + size);
    // The largest eigenvalue of D'D is n, which sets the step. A move of y moves z by up to sqrt(n) / mass of
    // it.
    const double length = ascend_pairs(entry.pairs, z, entry.mass / n, from, multiplier, force);
    if (length <= precision * square(entry.mass)) break;
  }
  set_z(0);
}

void EntryAma::fuse(const EntryProblem& entry, const double* a, const double* multiplier, const double* force,
                    double* z) {
  set_thresholds(entry);
  for (Index k = 0; k < entry.pairs.n; ++k) z[k] = a[k] - force[k] / entry.mass;
  groups_.find(entry.pairs, multiplier);
  groups_.average(z);
  groups_.average(threshold_.data());
  for (Index k = 0; k < entry.pairs.n; ++k) z[k] = soft_threshold(z[k], threshold_[k]);
}

}  // namespace fuserec
