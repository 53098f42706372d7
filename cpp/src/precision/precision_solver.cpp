#include "precision/precision_solver.h"

namespace fuserec {
namespace {

constexpr int kMostSteps = 60;
constexpr Index kEntryGrain = 64;
constexpr Index kBlockGrain = 8;
constexpr double kOffDiagonalPrior =
    10;  // Independence is worth this many times the pseudo-ratings of a variance.

// One rater's share of the prior on an entry:  linear v - logarithmic log v + quadratic/2 v^2.
struct Prior {
  double linear = 0, logarithmic = 0, quadratic = 0;

  Prior(const Weights& weights, bool diagonal, Index n_raters) {
    const double share = weights.prior / n_raters;
    if (diagonal) {
      logarithmic = 0.5 * share;
      linear = logarithmic * weights.pooled_variance;
    } else {
      quadratic = kOffDiagonalPrior * share * square(weights.pooled_variance);
    }
  }
  double value(double v) const {
    return (linear + 0.5 * quadratic * v) * v - (logarithmic > 0 ? logarithmic * std::log(v) : 0);
  }
  struct Derivatives {
    double slope, curvature;
  };
  Derivatives at(double v) const {
    const double inverse = logarithmic > 0 ? 1 / v : 0;
    return {linear + quadratic * v - logarithmic * inverse, quadratic + logarithmic * square(inverse)};
  }

  // Most raters have the shared value.
  double total(const double* z, Index p, double shared) const {
    const double of_shared = value(shared);
    double sum = 0;
    for (Index k = 0; k < p; ++k) sum += z[k] == shared ? of_shared : value(z[k]);
    return sum;
  }
};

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

void PrecisionSolver::load(PrecisionMatrices matrices) {
  const Dataset& data = problem_.data;
  const Index n = data.size();
  omega_ = BlockMatrices(data, matrices, problem_.block_runs, execution_);
  entries_ = std::move(matrices.entries);
  point_.shared = std::move(matrices.diagonal);
  for (const PrecisionMatrices::Entry& entry : entries_) point_.shared.push_back(entry.shared);

  const Buckets& raters = data.items.ratings;
  const Buckets linked(count(entries_), count(omega_.links), [&](Index k) { return omega_.links[k].entry; });
  copy_start_.assign(raters.start.begin(), raters.start.end() - 1);
  for (const Index start : linked.start) copy_start_.push_back(n + start);
  const Index n_copies = copy_start_.back();
  copies_.resize(n_copies);
  copy_of_.resize(n_copies);
  for (auto* values :
       {&point_.copy, &trial_.copy, &point_.covariance, &trial_.covariance, &trial_value_, &give_}) {
    values->resize(n_copies);
  }
  execution_.for_each(n_copies, 16384, [&](Index k, int) {
    const Index slot = k < n ? raters.members[k] : omega_.slot_of(linked.members[k - n]);
    copies_[k] =
        slot < n ? Copy{slot, slot, slot} : Copy{slot, omega_.links[slot - n].a, omega_.links[slot - n].b};
    copy_of_[slot] = k;
    point_.copy[k] = omega_.value[slot];
  });
  trial_.shared = point_.shared;
  point_.leading.resize(n);
  trial_.leading.resize(n);
  invert(point_, omega_.value);
}

PrecisionMatrices PrecisionSolver::matrices() const {
  const Index n_items = problem_.data.items.size;
  PrecisionMatrices matrices;
  matrices.diagonal.assign(point_.shared.begin(), point_.shared.begin() + n_items);
  for (Index e = 0; e < count(point_.shared); ++e) {
    const std::size_t n_own = matrices.own.size();
    for (Index k = copy_start_[e]; k < copy_start_[e + 1]; ++k) {
      if (point_.copy[k] != point_.shared[e])
        matrices.own.push_back({copies_[k].a, copies_[k].b, point_.copy[k]});
    }
    const Index n_raters = copy_start_[e + 1] - copy_start_[e];
    if (e < n_items || n_raters == 0 || (point_.shared[e] == 0 && matrices.own.size() == n_own)) continue;
    matrices.entries.push_back(
        {entries_[e - n_items].item_a, entries_[e - n_items].item_b, n_raters, point_.shared[e]});
  }
  std::sort(matrices.own.begin(), matrices.own.end());
  return matrices;
}

void PrecisionSolver::update_working_set(Screen& screen, const std::vector<double>& residual,
                                         const Weights& weights) {
  PrecisionMatrices kept = matrices();
  screen.measure(omega_, residual);
  const auto added = screen.violators(kept.entries, penalty_of(problem_.data.items.size, weights));
  const bool nearly_all_in_use = 10 * kept.entries.size() >= 9 * entries_.size();
  if (nearly_all_in_use && std::includes(entries_.begin(), entries_.end(), added.begin(), added.end()))
    return;
  const auto first_added = kept.entries.insert(kept.entries.end(), added.begin(), added.end());
  std::inplace_merge(kept.entries.begin(), first_added, kept.entries.end());
  load(std::move(kept));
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
  prox.pull.resize(p);
  for (Index k = 0; k < p; ++k) {
    const auto [slot, a, b] = copies[k];
    const double implicit = stiff_.empty() ? 0 : stiff_.slope(a, b);
    products[k] = residual[a] * residual[b];
    const double slope = half * (products[k] - covariance[slot] + implicit) + prior_at(z[k]).slope;
    const double curvature = square(half) * (covariance[a] * covariance[b] + square(covariance[slot]));
    prox.weight[k] = lipschitz_ * (curvature + prior_at(z[k]).curvature);
    prox.pull[k] = prox.weight[k] * z[k] - slope;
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
    for (Index k = 0; k < p; ++k)
      quadratic += z[k] * residual[copies_[first + k].a] * residual[copies_[first + k].b];
    return (diagonal ? 0.5 : 1) * quadratic + Prior(weights, diagonal, p).total(z, p, point_.shared[e]) +
           prox_[thread].penalty(penalty_of(e, weights), z, p, point_.shared[e]);
  });
  return entries - 0.5 * point_.log_determinant;
}

}  // namespace fuserec
