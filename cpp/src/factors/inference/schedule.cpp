#include "factors/inference/schedule.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fuserec {
namespace {

// With the offset and the observation, these ranks fill whole cache lines. Spare factors shrink away.
constexpr Index kSparseRank = 14;
constexpr Index kDenseRank = 30;
constexpr double kDense = 32;  // Edges per row, users and items together.
constexpr Index kInteractions = 16;
constexpr Index kManyEdges = 250'000;

constexpr int kQuickIterations = 3;
constexpr int kFewestSweeps = 11;

// Where rows have few edges, an idle factor cannot be told from noise, and fits more of it with every sweep.
// Starting lower would cure that too, but real factors then fail to emerge.
constexpr double kThin = 12;  // Edges per row.
constexpr double kMostFading = 0.25;

constexpr Index kLargestAutoRank = 62;
constexpr double kStrongBesideError =
    0.05;  // The variance that a strong factor adds, over what is unexplained,
constexpr double kStrongBesideOthers = 0.2;  // and over that of the mean factor.

// Per factor, the mean over edges of its square at this end.
std::vector<double> factor_squares(const FactorSide& side, Index rank) {
  const double n_edges = std::accumulate(side.degree.begin(), side.degree.end(), 0.0);
  std::vector<double> squares(rank);
  for (Index row = 0; row < side.mean.rows; ++row) {
    for (Index t = 0; t < rank; ++t) squares[t] += side.degree[row] / n_edges * square(side.mean(row, 1 + t));
  }
  return squares;
}

// Small data is cheap to go over again, and settles later.
int full_sweeps(Index n_edges) {
  return std::clamp(int(24 * std::pow(1e5 / n_edges, 0.2)), kFewestSweeps, 48);
}

}  // namespace

Schedule make_schedule(const Dataset& data, const Graph& graph, const FactorOptions& options,
                       const FactorModel* warm) {
  const Index n_users = count(data.users.rated), n_items = count(data.items.rated);
  const Index smaller_side = std::min(n_users, n_items);
  const bool quick = options.effort == Effort::quick;
  const bool dense = !quick && graph.n_edges() >= kDense * (n_users + n_items);

  Schedule plan;
  plan.rank =
      warm ? warm->rank : options.rank.value_or(std::min(dense ? kDenseRank : kSparseRank, smaller_side));
  plan.most_interactions = quick ? 0 : kInteractions;
  plan.embedding_rank = std::min(quick ? 16 : dense && graph.n_edges() >= kManyEdges ? 64 : 32, smaller_side);
  plan.embedding_iterations = quick ? kQuickIterations : options.draft ? 6 : 12;
  const double thinness = std::max(1 - graph.n_edges() / (kThin * (n_users + n_items)), 0.0);
  const int draft_sweeps = std::max(full_sweeps(graph.n_edges()) / 3, 6);
  const int sweeps = std::max(int(full_sweeps(graph.n_edges()) * (1 - thinness / 2)), kFewestSweeps);
  plan.fading = float(kMostFading * thinness);
  plan.first_fading_sweep = warm ? 0 : draft_sweeps;
  plan.sweeps = quick           ? std::min(draft_sweeps - 1, 7)
                : options.draft ? draft_sweeps
                : warm          ? sweeps
                                : sweeps + draft_sweeps / 2;
  plan.averaged_sweeps = std::max(1, (plan.sweeps - 6) / 3);
  return plan;
}

std::optional<int> larger_rank(const Dataset& data, const FactorModel& model) {
  const Index n_users = count(data.users.rated), n_items = count(data.items.rated);
  const Index rank = std::min({2 * model.rank + 2, kLargestAutoRank, n_users, n_items});
  if (rank <= model.rank || Offset(model.rank) * (n_users + n_items) > data.size()) return {};
  std::vector<double> strength = factor_squares(model.users, model.rank);
  const std::vector<double> at_items = factor_squares(model.items, model.rank);
  std::transform(strength.begin(), strength.end(), at_items.begin(), strength.begin(), std::multiplies<>());
  const double mean = std::accumulate(strength.begin(), strength.end(), 0.0) / model.rank;
  const double weakest = *std::min_element(strength.begin(), strength.end());
  if (weakest < kStrongBesideOthers * mean) return {};
  double error = 0;
  for (const float residual : model.residual) error += square(residual / model.scale.unit) / data.size();
  return weakest > kStrongBesideError * error ? std::optional(rank) : std::nullopt;
}

}  // namespace fuserec
