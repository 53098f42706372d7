#include "fused/precision/precision_solver.h"

#include "fused/precision/prior.h"

namespace fuserec {
namespace {

constexpr int kMostSteps = 60;
constexpr Index kEntryGrain = 64;
constexpr Index kBlockGrain = 8;

}  // namespace

PrecisionSolver::Move& PrecisionSolver::Move::operator+=(const Move& other) {
  length += other.length;
  bend += other.bend;
  change += other.change;
  return *this;
}

PrecisionSolver::PrecisionSolver(const Problem& problem, PrecisionMatrices start, Execution& execution)
    : problem_(problem), execution_(execution), prox_(execution), products_(execution), inverse_(execution) {
  load(std::move(start));
  const Index n_items = problem.data.items.size;
  for (double keep = 0.7; std::isnan(point_.log_determinant); keep = keep > 0.05 ? 0.7 * keep : 0) {
    for (Index k = copy_start_[n_items]; k < count(copies_); ++k) point_.copy[k] *= keep;
    for (Index e = n_items; e < count(point_.shared); ++e) point_.shared[e] *= keep;
    invert(point_, omega_.value);
    if (keep == 0) break;
  }
}

EntryPenalty PrecisionSolver::penalty_of(Index entry, const Weights& weights) const {
  return {weights.precision_fusion, entry < problem_.data.items.size ? 0 : weights.sparsity, weights.tau,
          problem_.data.n_blocks()};
}

// Writes the point's values per slot and inverts its matrices. Returns the log determinant's part of the move
// from point_.
PrecisionSolver::Move PrecisionSolver::invert(Point& point, Buffer<double>& value) {
  const Dataset& data = problem_.data;
  Move move = execution_.sum(data.n_blocks(), kBlockGrain, [&](Index block, int thread) {
    const Index begin = data.block_start[block], end = data.block_start[block + 1];
    const Index first_link = omega_.link_start[block], end_link = omega_.link_start[block + 1];
    for (Index r = begin; r < end; ++r) value[r] = point.copy[copy_of_[r]];
    for (Index s = omega_.slot_of(first_link); s < omega_.slot_of(end_link); ++s)
      value[s] = point.copy[copy_of_[s]];
    BlockInverse& inverse = inverse_[thread];
    Move part;
    part.change = inverse.compute(omega_, value.data(), block);
    if (end_link > first_link) inverse.leading_direction(value.data(), &point.leading[begin]);
    if (end_link == first_link) std::fill(&point.leading[begin], point.leading.data() + end, 0.0);
    const auto record = [&](Index slot, double covariance, double multiplicity) {
      if (&point != &point_)
        part.bend -=
            multiplicity * (covariance - point_.covariance[slot]) * (value[slot] - omega_.value[slot]);
      point.covariance[slot] = covariance;
    };
    for (Index r = begin; r < end; ++r) record(r, inverse(r, r), 0.5);
    for (Index k = first_link; k < end_link; ++k)
      record(omega_.slot_of(k), inverse(omega_.links[k].a, omega_.links[k].b), 1);
    return part;
  });
  point.log_determinant = move.change;
  move.change = 0.5 * (point_.log_determinant - point.log_determinant);
  return move;
}

// One entry's proximal gradient step. Returns all of its move but the log determinant's part.
PrecisionSolver::Move PrecisionSolver::propose(Index entry, const std::vector<double>& residual,
                                               const Weights& weights, int thread) {
  EntryProx& prox = prox_[thread];
  std::vector<double>& products = products_[thread];
  const Index first = copy_start_[entry], p = copy_start_[entry + 1] - first;
  if (p == 0) return {};
  const bool diagonal = entry < problem_.data.items.size;
  const double half = diagonal ? 0.5 : 1, shared = point_.shared[entry];
  const Prior prior(weights, diagonal, p);
  const EntryPenalty penalty = penalty_of(entry, weights);
  const double *z = point_.copy.data() + first, *covariance = point_.covariance.data();
  const Copy* copies = copies_.data() + first;

  const Prior::Derivatives at_shared = prior.at(shared);
  const auto prior_at = [&](double v) { return v == shared ? at_shared : prior.at(v); };
  products.resize(p);
  prox.weight.resize(p);
  prox.weighted_target.resize(p);
  for (Index k = 0; k < p; ++k) {
    const Index slot = copies[k].slot, a = copies[k].a, b = copies[k].b;
    const double implicit = stiff_.empty() ? 0 : stiff_.slope(a, b);
    products[k] = copies[k].product(residual);
    const double slope = half * (products[k] - covariance[slot] + implicit) + prior_at(z[k]).slope;
    const double whole = covariance[a] * covariance[b] + square(covariance[slot]);
    const double curvature =
        square(half) * (stiff_.empty() ? whole : std::max(whole - stiff_.curvature(a, b), 1e-3 * whole));
    prox.weight[k] = lipschitz_ * (curvature + prior_at(z[k]).curvature);
    prox.weighted_target[k] = prox.weight[k] * z[k] - slope;
  }
  double* z_new = trial_.copy.data() + first;
  double& shared_new = trial_.shared[entry] = prox.step(penalty, z, p, shared, z_new);
  if (diagonal) {
    // Clipping commutes with the proximal map. The lower end only keeps a long step from changing the sign.
    const double lowest = 0.1 * *std::min_element(z, z + p), highest = problem_.largest_precision(weights);
    for (Index k = 0; k < p; ++k) z_new[k] = std::min(std::max(z_new[k], lowest), highest);
    shared_new = std::min(std::max(shared_new, lowest), highest);
  }

  Move move;
  const double new_slope = prior.at(shared_new).slope;
  for (Index k = 0; k < p; ++k) {
    const double step = z_new[k] - z[k];
    move.length += prox.weight[k] * square(step);
    move.bend +=
        step * ((z_new[k] == shared_new ? new_slope : prior.at(z_new[k]).slope) - prior_at(z[k]).slope);
    move.change += step * half * products[k];
  }
  if (!stiff_.empty()) {
    double shared_weight = 0;
    for (Index k = 0; k < p; ++k) shared_weight += z_new[k] == shared_new ? prox.weight[k] : 0;
    for (Index k = 0; k < p; ++k) {
      give_[first + k] = z_new[k] == 0 ? 0 : 1 / (z_new[k] == shared_new ? shared_weight : prox.weight[k]);
    }
  }

  move.length /= lipschitz_;
  move.change += prior.total(z_new, p, shared_new) - prior.total(z, p, shared);
  move.change += prox.penalty(penalty, z_new, p, shared_new) - prox.penalty(penalty, z, p, shared);
  return move;
}

PrecisionSolver::Move PrecisionSolver::propose_all(const std::vector<double>& residual,
                                                   const Weights& weights) {
  const Index n = problem_.data.size(), n_entries = count(point_.shared);
  const auto response_of = [&](Index slot) {
    const Index entry =
        slot < n ? problem_.data.ratings.item[slot] : problem_.data.items.size + omega_.links[slot - n].entry;
    const double value = trial_.copy[copy_of_[slot]];
    return StiffBlocks::Response{value - omega_.value[slot], give_[copy_of_[slot]],
                                 value == trial_.shared[entry] ? entry : -1};
  };
  stiff_.choose(omega_, point_.leading);
  Move move;
  do {
    move = execution_.sum(n_entries, kEntryGrain,
                          [&](Index e, int thread) { return propose(e, residual, weights, thread); });
  } while (!stiff_.empty() && !stiff_.settle(omega_, n_entries, response_of));
  return move;
}

double PrecisionSolver::descend(const std::vector<double>& residual, const Weights& weights, double tol,
                                double reduction) {
  double first_violation = kNaN;
  for (int step = 0; step < kMostSteps; ++step) {
    Move move = propose_all(residual, weights);
    const double modelled_bend = lipschitz_ * move.length + stiff_.bend();
    const double violation =
        std::sqrt(lipschitz_ * std::max(modelled_bend, lipschitz_ * move.length) / problem_.data.size());
    if (step == 0) first_violation = violation;
    move += invert(trial_, trial_value_);

    // By convexity the second test also proves descent, and it still works where rounding hides the change.
    const bool definite = !std::isnan(move.change);
    const bool lowers = move.change <= -1e-4 * lipschitz_ * move.length || move.bend <= modelled_bend;
    if (!definite || !lowers) {
      if (violation <= tol) break;
      lipschitz_ = std::min(2 * lipschitz_, 1e8);
      continue;
    }
    std::swap(point_, trial_);
    omega_.value.swap(trial_value_);
    if (move.length > 0)
      lipschitz_ = std::clamp((move.bend - stiff_.bend()) / move.length, 0.3 * lipschitz_, 1e8);
    if (reduction >= 1 || violation <= std::max(tol, reduction * first_violation)) break;
  }
  return first_violation;
}

double PrecisionSolver::objective(const std::vector<double>& residual, const Weights& weights) {
  const double entries = execution_.sum(count(point_.shared), kEntryGrain, [&](Index e, int thread) {
    const Index first = copy_start_[e], p = copy_start_[e + 1] - first;
    if (p == 0) return 0.0;
    const bool diagonal = e < problem_.data.items.size;
    const double* z = point_.copy.data() + first;
    double quadratic = 0;
    for (Index k = 0; k < p; ++k) quadratic += z[k] * copies_[first + k].product(residual);
    return (diagonal ? 0.5 : 1) * quadratic + Prior(weights, diagonal, p).total(z, p, point_.shared[e]) +
           prox_[thread].penalty(penalty_of(e, weights), z, p, point_.shared[e]);
  });
  return entries - 0.5 * point_.log_determinant;
}

}  // namespace fuserec
