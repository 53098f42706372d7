#include "fused/mean/mean_solver.h"

#include <utility>

namespace fuserec {
namespace {

constexpr int kMostSteps = 1000;
// An owner with little data gets this share of its column's mean curvature: its features are nearly
// collinear, and would otherwise shorten everybody's step.
constexpr double kMetricFloor = 0.2;

}  // namespace

MeanSolver::Move& MeanSolver::Move::operator+=(const Move& other) {
  length += other.length;
  bend += other.bend;
  change += other.change;
  overshoot += other.overshoot;
  return *this;
}

MeanSolver::MeanSolver(const Problem& problem, const Coefficients& start, Execution& execution)
    : problem_(problem),
      execution_(execution),
      loss_(problem, execution),
      x_(loss_.flatten(start)),
      order_(x_.size()),
      trial_order_(x_.size()),
      scratch_(execution) {
  for (auto* values : {&previous_x_, &trial_x_, &previous_gradient_, &tangent_}) {
    execution.poll();  // They may take gigabytes.
    values->resize(x_.size());
  }
  sort_columns();
}

void MeanSolver::sort_columns() {
  execution_.for_each(count(loss_.columns()), 1, [&](Index c, int) {
    const Column& column = loss_.columns()[c];
    const double* x = x_.data() + column.first;
    Index* order = order_.data() + column.first;
    const auto by_value = [&](Index a, Index b) { return x[a] < x[b]; };
    std::iota(order, order + column.size, 0);
    if (!std::is_sorted(order, order + column.size, by_value))
      std::sort(order, order + column.size, by_value);
  });
}

Levels& MeanSolver::levels_of(const Column& column, int thread) {
  Levels& levels = scratch_[thread].levels;
  levels.clear();
  for (Index k = 0; k < column.size; ++k) levels.add(x_[column.first + order_[column.first + k]]);
  return levels;
}

double MeanSolver::penalty(const Weights& weights) {
  return execution_.sum(count(loss_.columns()), 1, [&](Index c, int thread) {
    const Column& column = loss_.columns()[c];
    const double* x = x_.data() + column.first;
    return problem_.pair_weight(weights, column.term) * levels_of(column, thread).pair_penalty(weights.tau) +
           0.5 * problem_.design.terms()[column.term].ridge * dot(x, x, column.size);
  });
}

Offset MeanSolver::n_levels() {
  return execution_.sum(count(loss_.columns()), 1, [&](Index c, int thread) {
    return Offset(levels_of(loss_.columns()[c], thread).size());
  });
}

// Sets the gradient, the metric and TLP's tangent at x, and returns the L1 penalty there.
double MeanSolver::prepare(const BlockMatrices& omega, const Weights& weights) {
  value_ = loss_.evaluate(x_, omega, residual_, gradient_);
  loss_.curvature(omega, metric_);
  return execution_.sum(count(loss_.columns()), 1, [&](Index c, int thread) {
    const Column& column = loss_.columns()[c];
    double* metric = metric_.data() + column.first;
    const double mean = std::accumulate(metric, metric + column.size, 0.0) / column.size;
    for (Index k = 0; k < column.size; ++k) metric[k] = mean > 0 ? metric[k] + kMetricFloor * mean : 1;

    const double fusion = problem_.pair_weight(weights, column.term);
    Levels& levels = levels_of(column, thread);
    if (weights.tau < kInfinity) levels.linearise(weights.tau);
    for (Offset k = column.first; k < column.first + column.size; ++k) {
      tangent_[k] = weights.tau < kInfinity ? fusion * levels.tangent(x_[k]) : 0;
    }
    return fusion * levels.pair_penalty(kInfinity);
  });
}

// One column's proximal gradient step from the extrapolated point. Returns its L1 penalty.
double MeanSolver::propose(const Column& column, double fusion, double momentum, int thread) {
  OrderedProx& prox = scratch_[thread].prox;
  prox.clear();
  double last = kNaN;
  for (Index rank = 0; rank < column.size; ++rank) {
    const Index id = order_[column.first + rank];
    const Offset k = column.first + id;
    const double point = x_[k] + momentum * (x_[k] - previous_x_[k]);
    const double slope = gradient_[k] + momentum * (gradient_[k] - previous_gradient_[k]) - tangent_[k];
    const double weight = lipschitz_ * metric_[k];
    prox.add(id, weight, weight * point - slope, x_[k] == std::exchange(last, x_[k]));
  }
  const auto pairs_across = [n = double(column.size)](Index rank) { return rank * (n - rank); };
  prox.solve([&](Index rank) { return -fusion * pairs_across(rank); });

  double distance = 0;
  last = 0;
  for (const OrderedProx::Run& run : prox.runs()) {
    distance += pairs_across(run.begin) * (run.level - std::exchange(last, run.level));
    for (Index rank = run.begin; rank < run.end; ++rank) {
      const Index id = trial_order_[column.first + rank] = prox.members()[rank].id;
      trial_x_[column.first + id] = run.level;
    }
  }
  return fusion * distance;
}

MeanSolver::Move MeanSolver::try_step(const BlockMatrices& omega, const Weights& weights, double momentum) {
  const std::vector<Column>& columns = loss_.columns();
  const double fusion = execution_.sum(count(columns), 1, [&](Index c, int thread) {
    return propose(columns[c], problem_.pair_weight(weights, columns[c].term), momentum, thread);
  });
  loss_.evaluate(trial_x_, omega, trial_residual_, trial_gradient_);
  Move move = execution_.sum(count(columns), 4, [&](Index c, int) {
    Move part;
    for (Offset k = columns[c].first; k < columns[c].first + columns[c].size; ++k) {
      const double advance = trial_x_[k] - x_[k], step = advance - momentum * (x_[k] - previous_x_[k]);
      const double slope = gradient_[k] + momentum * (gradient_[k] - previous_gradient_[k]);
      part.length += metric_[k] * step * step;
      part.bend += step * (trial_gradient_[k] - slope);
      part.change += advance * (0.5 * (gradient_[k] + trial_gradient_[k]) - tangent_[k]);
      part.overshoot -= metric_[k] * step * advance;
    }
    return part;
  });
  move.fusion = fusion;
  return move;
}

double MeanSolver::descend(const BlockMatrices& omega, const Weights& weights, double tol, double reduction) {
  double fusion = prepare(omega, weights), first_violation = settle_levels(omega, tol);
  for (int step = 0, streak = 0; step < kMostSteps; ++step) {
    const double momentum = streak / (streak + 3.0);
    const Move move = try_step(omega, weights, momentum);
    const double violation = lipschitz_ * std::sqrt(move.length / problem_.loss_scale(value_));
    if (step == 0) first_violation = std::max(first_violation, violation);

    const double rounding = 1e-14 * (value_ + move.fusion);
    const bool lowers = move.change + move.fusion - fusion <= rounding;
    const bool too_long = move.bend > lipschitz_ * move.length;
    lipschitz_ = too_long ? std::clamp(move.bend / move.length, 1.3 * lipschitz_, 4 * lipschitz_)
                          : std::max(0.97 * lipschitz_, 0.5);
    if (lowers) {
      fusion = move.fusion;
      previous_x_.swap(x_);
      x_.swap(trial_x_);
      previous_gradient_.swap(gradient_);
      gradient_.swap(trial_gradient_);
      residual_.swap(trial_residual_);
      order_.swap(trial_order_);
    }
    const bool stuck = !lowers && !too_long && streak == 0;
    if (stuck || violation <= std::max(tol, reduction * first_violation)) break;
    streak = lowers && move.overshoot <= 0 ? streak + 1 : 0;
  }
  return first_violation;
}

}  // namespace fuserec
