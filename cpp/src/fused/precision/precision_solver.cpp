#include "fused/precision/precision_solver.h"

#include <atomic>

#include "fused/precision/prior.h"

namespace fuserec {
namespace {

constexpr int kMostSteps = 60;
constexpr Index kBlockGrain = 4;

}  // namespace

PrecisionSolver::Move& PrecisionSolver::Move::operator+=(const Move& other) {
  length += other.length;
  bend += other.bend;
  change += other.change;
  return *this;
}

PrecisionSolver::PrecisionSolver(const Problem& problem, PrecisionMatrices start, Execution& execution)
    : problem_(problem), execution_(execution), scratch_(execution) {
  load(std::move(start));
  for (double keep = 0.85; std::isnan(point_.log_determinant); keep = keep > 0.05 ? 0.85 * keep : 0) {
    for (Index s = omega_.slot_of(0); s < count(omega_.value); ++s) omega_.value[s] *= keep;
    for (Index e = problem.data.items.size; e < count(point_.shared); ++e) point_.shared[e] *= keep;
    invert(point_, omega_.value);
    if (keep == 0) break;
  }
}

EntryPenalty PrecisionSolver::penalty_of(Index entry, const Weights& weights) const {
  return {weights.precision_fusion, is_diagonal(entry) ? 0 : weights.sparsity, weights.tau,
          problem_.data.n_blocks()};
}

void PrecisionSolver::gather(Index entry, const Point& point, const Buffer<double>& value,
                             std::vector<double>& z) const {
  z.assign(n_raters(entry), point.shared[entry]);
  for (Index k = 0; point.split[entry] && k < count(z); ++k) z[k] = value[copies_of(entry)[k].slot];
}

double PrecisionSolver::price(Index entry, const std::vector<double>& z, double shared,
                              const Weights& weights, Scratch& scratch) const {
  return Prior(weights, is_diagonal(entry), count(z)).total(z.data(), count(z), shared) +
         scratch.prox.penalty(penalty_of(entry, weights), z.data(), count(z), shared);
}

double PrecisionSolver::price_together(Index entry, double value, const Weights& weights) const {
  return Prior(weights, is_diagonal(entry), 1).value(value) + penalty_of(entry, weights).together(value);
}

// Completes the point's values per slot and inverts its matrices. Returns the log determinant's part of the
// move from point_. The blocks that are likeliest to be indefinite come first, so a failure costs little.
PrecisionSolver::Move PrecisionSolver::invert(Point& point, Buffer<double>& value) {
  const Dataset& data = problem_.data;
  std::atomic<bool> failed{false};
  Move move = execution_.sum(data.n_blocks(), kBlockGrain, [&](Index place, int thread) {
    Move part;
    if (failed.load(std::memory_order_relaxed)) return part;
    const Index block = block_order_[place];
    const Index begin = data.block_start[block], end = data.block_start[block + 1];
    const Index first_link = omega_.link_start[block], end_link = omega_.link_start[block + 1];
    const auto fill = [&](Index slot, Index entry) {
      if (!point.split[entry]) value[slot] = point.shared[entry];
    };
    for (Index r = begin; r < end; ++r) fill(r, data.ratings.item[r]);
    for (Index k = first_link; k < end_link; ++k)
      fill(omega_.slot_of(k), data.items.size + omega_.links[k].entry);
    BlockInverse& inverse = scratch_[thread].inverse;
    part.change = inverse.compute(omega_, value.data(), block);
    if (std::isnan(part.change)) {
      failed = true;
      return part;
    }
    const auto record = [&](Index slot, double covariance, double multiplicity) {
      if (&point != &point_)
        part.bend -=
            multiplicity * (covariance - point_.covariance[slot]) * (value[slot] - omega_.value[slot]);
      point.covariance[slot] = covariance;
    };
    for (Index r = begin; r < end; ++r) record(r, inverse(r, r), 0.5);
    for (Index k = first_link; k < end_link; ++k)
      record(omega_.slot_of(k), inverse(omega_.links[k].a, omega_.links[k].b), 1);
    point.rank[block] =
        end_link > first_link ? inverse.remove_leading(value.data(), &point.leading[begin]) : 0;
    return part;
  });
  point.log_determinant = move.change;
  move.change = 0.5 * (point_.log_determinant - point.log_determinant);
  return move;
}

double PrecisionSolver::descend(const std::vector<double>& residual, const Weights& weights, double tol,
                                double reduction) {
  double first_violation = kNaN;
  bool moved = true;
  for (int step = 0; step < kMostSteps; ++step) {
    if (moved) linearise(residual);
    Move move = propose(residual, weights);
    const double modelled_bend = lipschitz_ * move.length + stiff_.bend();
    const double violation =
        std::sqrt(lipschitz_ * std::max(modelled_bend, lipschitz_ * move.length) / problem_.data.size());
    if (step == 0) first_violation = violation;
    move += invert(trial_, trial_value_);

    // Where rounding hides the change, convexity still tells a descent by the curvature along the move.
    const bool hidden = move.change <= 1e-12 * (problem_.data.size() + std::abs(point_.log_determinant));
    moved = move.change <= -1e-4 * lipschitz_ * move.length || (hidden && move.bend <= modelled_bend);
    if (!moved) {
      if (violation <= tol) break;
      lipschitz_ = std::min(2 * lipschitz_, 1e8);
      continue;
    }
    std::swap(point_, trial_);
    omega_.value.swap(trial_value_);
    const double least = std::max(0.3 * lipschitz_, stiff_.empty() ? 0.0 : 1.0);
    if (move.length > 0) lipschitz_ = std::clamp((move.bend - stiff_.bend()) / move.length, least, 1e8);
    if (reduction >= 1 || violation <= std::max(tol, reduction * first_violation)) break;
  }
  return first_violation;
}

double PrecisionSolver::objective(const std::vector<double>& residual, const Weights& weights) {
  const double entries = execution_.sum(count(point_.shared), kEntryGrain, [&](Index e, int thread) {
    if (n_raters(e) == 0) return 0.0;
    std::vector<double>& z = scratch_[thread].z;
    gather(e, point_, omega_.value, z);
    double quadratic = 0;
    for (Index k = 0; k < count(z); ++k) quadratic += z[k] * copies_of(e)[k].product(residual);
    return (is_diagonal(e) ? 0.5 : 1) * quadratic +
           (point_.split[e] ? price(e, z, point_.shared[e], weights, scratch_[thread])
                            : price_together(e, point_.shared[e], weights));
  });
  return entries - 0.5 * point_.log_determinant;
}

}  // namespace fuserec
