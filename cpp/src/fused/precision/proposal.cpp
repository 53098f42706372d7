// The part of PrecisionSolver that minimises one step's model of the objective, which gives trial_.
#include "fused/precision/precision_solver.h"
#include "fused/precision/prior.h"

namespace fuserec {
namespace {

constexpr double kLeastCaution = 1.25;
constexpr int kMostSweeps = 30;
constexpr double kSweepTolerance = 1e-2;  // Of a sweep's squared moves, against those of the first.
constexpr int kMostDampings = 30;
constexpr double kLeastShare = 0.1;  // Of a diagonal value. It only keeps a long step from changing the sign.

}  // namespace

PrecisionSolver::Loss PrecisionSolver::loss_of(const Copy& copy, const std::vector<double>& residual) const {
  const double *sigma = point_.covariance.data(), covariance = sigma[copy.slot];
  const double half = copy.a == copy.b ? 0.5 : 1, product = copy.product(residual);
  const double curvature = stiff_.holds(copy.a) ? stiff_.curvature_of_rest(copy.a, copy.b, covariance)
                                                : sigma[copy.a] * sigma[copy.b] + square(covariance);
  return {half * product, half * (product - covariance), square(half) * curvature};
}

void PrecisionSolver::linearise(const std::vector<double>& residual) {
  stiff_.choose(problem_.data, point_.rank, point_.leading.data(), point_.covariance.data());
  losses_.resize(point_.shared.size());
  execution_.for_each(count(losses_), kEntryGrain, [&](Index entry, int) {
    EntryLoss sums;
    const Copy* copies = copies_of(entry);
    StiffCopy* stiff = stiff_copies_.data() + copy_start_[entry];
    for (Index k = 0, p = n_raters(entry); k < p; ++k) {
      const Loss loss = loss_of(copies[k], residual);
      sums.total = {sums.total.linear + loss.linear, sums.total.slope + loss.slope,
                    sums.total.curvature + loss.curvature};
      sums.largest_slope = std::max(sums.largest_slope, std::abs(loss.slope));
      sums.largest_curvature = std::max(sums.largest_curvature, loss.curvature);
      if (stiff_.holds(copies[k].a)) stiff[sums.n_stiff++] = {copies[k].a, copies[k].b, k};
    }
    losses_[entry] = sums;
  });
}

// Moves an entry that has one value for all, if the sums prove that it keeps one. Returns the squared move in
// the metric, and NaN if the barriers do not allow it.
std::optional<double> PrecisionSolver::descend_together(Index entry, const Weights& weights,
                                                        const Scratch& scratch, double damping) {
  if (point_.split[entry] || trial_.split[entry]) return std::nullopt;
  const EntryLoss& loss = losses_[entry];
  const Index p = n_raters(entry);
  const double z = point_.shared[entry], before = trial_.shared[entry];
  const Prior::Derivatives prior = Prior(weights, is_diagonal(entry), p).at(z);
  const double own_weight = lipschitz_ * (loss.total.curvature + p * prior.curvature);
  double weight = own_weight, target = own_weight * z - loss.total.slope - p * prior.slope;
  double barrier_slope = 0, barrier_curvature = 0;
  for (const StiffBlocks::Derivatives& barrier : scratch.barriers) {
    weight += damping * barrier.curvature;
    target += damping * barrier.curvature * before - barrier.slope;
    barrier_slope = std::max(barrier_slope, std::abs(barrier.slope));
    barrier_curvature = std::max(barrier_curvature, damping * barrier.curvature);
  }
  const auto largest_force = [&](double level) {
    return loss.largest_slope + std::abs(prior.slope) + barrier_slope +
           lipschitz_ * (loss.largest_curvature + prior.curvature) * std::abs(level - z) +
           barrier_curvature * std::abs(level - before);
  };
  std::optional<double> level = penalty_of(entry, weights).step_together(p, z, weight, target, largest_force);
  if (!level) return std::nullopt;
  if (is_diagonal(entry))
    level = std::min(std::max(*level, kLeastShare * z), problem_.largest_precision(weights));

  const double step = *level - before;
  if (step == 0) return 0;
  for (const StiffBlocks::Derivatives& barrier : scratch.barriers) {
    if (!stiff_.allows(barrier, step)) return kNaN;
  }
  const StiffCopy* stiff = stiff_copies_.data() + copy_start_[entry];
  for (Index s = 0; s < loss.n_stiff; ++s) stiff_.move(stiff[s].a, stiff[s].b, step);
  trial_.shared[entry] = *level;
  return weight * square(step);
}

// The same for any entry, copy by copy.
double PrecisionSolver::descend_apart(Index entry, const std::vector<double>& residual,
                                      const Weights& weights, Scratch& scratch, double damping) {
  EntryProx& prox = scratch.prox;
  std::vector<double>&z = scratch.z, &before = scratch.z_before, &z_new = scratch.z_new;
  gather(entry, point_, omega_.value, z);
  gather(entry, trial_, trial_value_, before);
  const Index p = count(z), n_stiff = count(scratch.barriers);
  const Prior prior(weights, is_diagonal(entry), p);
  for (auto* values : {&prox.weight, &prox.weighted_target, &z_new}) values->resize(p);
  for (Index k = 0; k < p; ++k) {
    const Loss loss = loss_of(copies_of(entry)[k], residual);
    const Prior::Derivatives of_prior = prior.at(z[k]);
    prox.weight[k] = lipschitz_ * (loss.curvature + of_prior.curvature);
    prox.weighted_target[k] = prox.weight[k] * z[k] - loss.slope - of_prior.slope;
  }
  const StiffCopy* stiff = stiff_copies_.data() + copy_start_[entry];
  for (Index s = 0; s < n_stiff; ++s) {
    const Index k = stiff[s].position;
    const double weight = damping * scratch.barriers[s].curvature;
    prox.weight[k] += weight;
    prox.weighted_target[k] += weight * before[k] - scratch.barriers[s].slope;
  }
  double shared = prox.step(penalty_of(entry, weights), z.data(), p, point_.shared[entry], z_new.data());
  if (is_diagonal(entry)) {
    // Clipping commutes with the proximal map.
    const double lowest = kLeastShare * *std::min_element(z.begin(), z.end());
    const auto clipped = [&](double v) {
      return std::min(std::max(v, lowest), problem_.largest_precision(weights));
    };
    std::transform(z_new.begin(), z_new.end(), z_new.begin(), clipped);
    shared = clipped(shared);
  }

  const auto step_of = [&](Index k) { return z_new[k] - before[k]; };
  for (Index s = 0; s < n_stiff; ++s) {
    if (!stiff_.allows(scratch.barriers[s], step_of(stiff[s].position))) return kNaN;
  }
  for (Index s = 0; s < n_stiff; ++s) stiff_.move(stiff[s].a, stiff[s].b, step_of(stiff[s].position));
  trial_.shared[entry] = shared;
  trial_.split[entry] = std::any_of(z_new.begin(), z_new.end(), [&](double v) { return v != shared; });
  double moved = 0;
  for (Index k = 0; k < p; ++k) {
    if (trial_.split[entry]) trial_value_[copies_of(entry)[k].slot] = z_new[k];
    moved += prox.weight[k] * square(step_of(k));
  }
  return moved;
}

// Minimises the model over one entry, with a damped Newton step on the barriers. Returns the squared move.
double PrecisionSolver::descend_entry(Index entry, const std::vector<double>& residual,
                                      const Weights& weights, Scratch& scratch) {
  const StiffCopy* stiff = stiff_copies_.data() + copy_start_[entry];
  scratch.barriers.resize(losses_[entry].n_stiff);
  for (Index s = 0; s < count(scratch.barriers); ++s) scratch.barriers[s] = stiff_.at(stiff[s].a, stiff[s].b);
  double damping = 1;
  for (int attempt = 0; attempt < kMostDampings; ++attempt, damping *= 4) {
    const std::optional<double> together = descend_together(entry, weights, scratch, damping);
    const double moved = together ? *together : descend_apart(entry, residual, weights, scratch, damping);
    if (!std::isnan(moved)) return moved;
  }
  return 0;
}

// All of an entry's move from point_ to trial_ but the log determinant's part.
PrecisionSolver::Move PrecisionSolver::move_of(Index entry, const std::vector<double>& residual,
                                               const Weights& weights, Scratch& scratch) {
  Move move;
  const auto add = [&](const Loss& loss, const Prior& prior, double from, double to) {
    const double step = to - from;
    move += {(loss.curvature + prior.at(from).curvature) * square(step),
             step * (prior.at(to).slope - prior.at(from).slope), step * loss.linear};
  };
  const double from = point_.shared[entry], to = trial_.shared[entry];
  if (!point_.split[entry] && !trial_.split[entry]) {
    add(losses_[entry].total, Prior(weights, is_diagonal(entry), 1), from, to);
    move.change += price_together(entry, to, weights) - price_together(entry, from, weights);
    return move;
  }
  gather(entry, point_, omega_.value, scratch.z);
  gather(entry, trial_, trial_value_, scratch.z_new);
  const Prior prior(weights, is_diagonal(entry), n_raters(entry));
  for (Index k = 0; k < n_raters(entry); ++k)
    add(loss_of(copies_of(entry)[k], residual), prior, scratch.z[k], scratch.z_new[k]);
  move.change +=
      price(entry, scratch.z_new, to, weights, scratch) - price(entry, scratch.z, from, weights, scratch);
  return move;
}

PrecisionSolver::Move PrecisionSolver::propose(const std::vector<double>& residual, const Weights& weights) {
  const Index n_entries = count(point_.shared);
  trial_.shared = point_.shared;
  trial_.split = point_.split;
  stiff_.start(std::max(lipschitz_, kLeastCaution));
  execution_.for_each(n_entries, kEntryGrain, [&](Index e, int thread) {
    for (Index k = 0; point_.split[e] && k < n_raters(e); ++k)
      trial_value_[copies_of(e)[k].slot] = omega_.value[copies_of(e)[k].slot];
    if (n_raters(e) > 0 && losses_[e].n_stiff == 0) descend_entry(e, residual, weights, scratch_[thread]);
  });

  // A barrier couples all its entries alike, and there a fixed order converges far slower than a shuffled
  // one.
  std::vector<Index> coupled;
  for (Index e = 0; e < n_entries; ++e) {
    if (losses_[e].n_stiff > 0) coupled.push_back(e);
  }
  double first = 0;
  for (int sweep = 0; sweep < kMostSweeps && !coupled.empty(); ++sweep) {
    execution_.poll();
    for (Index k = 1; k < count(coupled); ++k)
      std::swap(coupled[k], coupled[mix_bits(std::uint64_t(sweep) * n_entries + k) % (k + 1)]);
    double moved = 0;
    for (const Index e : coupled) moved += descend_entry(e, residual, weights, scratch_[0]);
    if (sweep == 0) first = moved;
    if (moved <= kSweepTolerance * first) break;
  }
  return execution_.sum(n_entries, kEntryGrain, [&](Index e, int thread) {
    return n_raters(e) > 0 ? move_of(e, residual, weights, scratch_[thread]) : Move{};
  });
}

}  // namespace fuserec
