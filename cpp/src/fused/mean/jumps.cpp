// The part of MeanSolver that looks beyond a local minimum of TLP. No small step can make these two moves,
// and each is kept only if it lowers the objective:
//
//   join   A value that noise has put more than tau from its group feels no pull, yet pays tau for each
//   member of
//          the group. It jumps back.
//   part   Owners that are equal in every coordinate are tied, in one of them, to others. If tau is small, it
//   may
//          be cheaper to jump more than tau away together.
#include <iterator>
#include <map>

#include "fused/mean/mean_solver.h"

namespace fuserec {
namespace {

constexpr Index kSizeRatio = 4;  // Of a group to the strays that it may take in, and so its least size.

struct Group {
  Index begin, end;  // Ranks.
  double value;
  Index size() const { return end - begin; }
};

}  // namespace

// Both write the column of trial_x_, and return how many values jumped.
Index MeanSolver::propose_joins(const Column& column, double fusion, double tau) {
  const Index* order = order_.data() + column.first;
  const double *x = x_.data() + column.first, *gradient = gradient_.data() + column.first;
  std::copy_n(x, column.size, trial_x_.data() + column.first);
  std::vector<Group> groups, large;
  for (Index rank = 0; rank < column.size; ++rank) {
    if (groups.empty() || groups.back().value != x[order[rank]])
      groups.push_back({rank, rank, x[order[rank]]});
    ++groups.back().end;
  }
  std::copy_if(groups.begin(), groups.end(), std::back_inserter(large),
               [](const Group& group) { return group.size() >= kSizeRatio; });

  Index n_jumps = 0;
  for (const Group& strays : groups) {
    const Group* home = nullptr;
    const auto distance = [&](const Group& group) { return std::abs(group.value - strays.value); };
    for (const Group& group : large) {
      if (group.size() >= kSizeRatio * strays.size() && (!home || distance(group) < distance(*home)))
        home = &group;
    }
    if (!home || distance(*home) <= tau) continue;
    const double jump = home->value - strays.value;
    double change = -fusion * tau * strays.size() * (home->size() - strays.size());
    for (Index rank = strays.begin; rank < strays.end; ++rank) {
      change += jump * (gradient[order[rank]] + 0.5 * jump * metric_[column.first + order[rank]]);
    }
    if (change >= 0) continue;
    for (Index rank = strays.begin; rank < strays.end; ++rank)
      trial_x_[column.first + order[rank]] = home->value;
    n_jumps += strays.size();
  }
  return n_jumps;
}

Index MeanSolver::propose_partings(const Column& column, const Buckets& equals, double fusion, double tau) {
  const double* x = x_.data() + column.first;
  std::copy_n(x, column.size, trial_x_.data() + column.first);
  std::map<double, Index> n_tied;
  for (Index group = 0; group + 1 < count(equals.start); ++group)
    n_tied[x[*equals.begin(group)]] += equals.size(group);
  Index n_jumps = 0;
  for (Index group = 0; group + 1 < count(equals.start); ++group) {
    const Index size = equals.size(group), n_others = n_tied[x[*equals.begin(group)]] - size;
    if (size < kSizeRatio || n_others < kSizeRatio) continue;
    double slope = 0, curvature = 0;
    for (const Index* k = equals.begin(group); k != equals.end(group); ++k) {
      slope += gradient_[column.first + *k];
      curvature += metric_[column.first + *k];
    }
    const double jump = -slope / curvature;
    if (std::abs(jump) <= tau || 0.5 * curvature * square(jump) <= fusion * tau * size * n_others) continue;
    for (const Index* k = equals.begin(group); k != equals.end(group); ++k)
      trial_x_[column.first + *k] += jump;
    n_jumps += size;
  }
  return n_jumps;
}

// Per term, its owners in groups that are equal in every coordinate.
std::vector<Buckets> MeanSolver::equal_owners() const {
  std::vector<std::vector<Index>> labels(problem_.design.terms().size());
  std::vector<Index> n_labels(labels.size(), 0);
  for (const Column& column : loss_.columns()) {
    std::vector<Index>& label = labels[column.term];
    label.resize(column.size, 0);
    std::map<std::pair<Index, double>, Index> refined;
    for (Index k = 0; k < column.size; ++k) {
      label[k] = refined.try_emplace({label[k], x_[column.first + k]}, count(refined)).first->second;
    }
    n_labels[column.term] = count(refined);
  }
  std::vector<Buckets> groups;
  for (Index t = 0; t < count(labels); ++t) {
    groups.emplace_back(n_labels[t], count(labels[t]), [&](Index k) { return labels[t][k]; });
  }
  return groups;
}

bool MeanSolver::jump(const BlockMatrices& omega, const Weights& weights) {
  if (weights.tau == kInfinity) return false;
  prepare(omega, weights);
  const auto helps = [&](auto propose_column) {
    const Offset n_jumps = execution_.sum(count(loss_.columns()), 1, [&](Index c, int) {
      const Column& column = loss_.columns()[c];
      return Offset(propose_column(column, problem_.pair_weight(weights, column.term)));
    });
    return n_jumps > 0 && take_trial_if_lower(omega, weights);
  };
  if (helps([&](const Column& column, double fusion) { return propose_joins(column, fusion, weights.tau); }))
    return true;
  const std::vector<Buckets> equals = equal_owners();
  return helps([&](const Column& column, double fusion) {
    return propose_partings(column, equals[column.term], fusion, weights.tau);
  });
}

bool MeanSolver::take_trial_if_lower(const BlockMatrices& omega, const Weights& weights) {
  const auto objective = [&] {
    loss_.residuals(x_, residual_);
    return omega.quadratic_form(residual_) / 2 + penalty(weights);
  };
  const auto swap_points = [&] {
    x_.swap(trial_x_);
    sort_columns();
  };
  const double before = objective();
  swap_points();
  if (objective() < before) return true;
  swap_points();
  loss_.residuals(x_, residual_);
  return false;
}

}  // namespace fuserec
