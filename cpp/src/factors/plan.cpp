#include "factors/plan.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

// With the offset and the observation, these ranks fill whole cache lines. Spare factors shrink away.
constexpr Index kSparseRank = 14;
constexpr Index kDenseRank = 30;
constexpr double kDense = 32;  // Edges per row, users and items together.
constexpr Index kTraits = 16;
constexpr Index kManyEdges = 250'000;

constexpr int kQuickIterations = 3;

// Small data is cheap to go over again, and settles later.
int full_sweeps(Index n_edges) { return std::clamp(int(24 * std::pow(1e5 / n_edges, 0.2)), 11, 48); }

}  // namespace

Plan make_plan(const Dataset& data, const Graph& graph, const FactorOptions& options,
               const FactorModel* warm) {
  const Index n_users = count(data.users.rated), n_items = count(data.items.rated);
  const Index smaller_side = std::min(n_users, n_items);
  const bool quick = options.effort == Effort::quick;
  const bool dense = !quick && graph.n_edges() >= kDense * (n_users + n_items);

  Plan plan;
  plan.rank =
      warm ? warm->rank : options.rank.value_or(std::min(dense ? kDenseRank : kSparseRank, smaller_side));
  plan.most_traits = quick ? 0 : kTraits;
  plan.embedding_rank = std::min(quick ? 16 : dense && graph.n_edges() >= kManyEdges ? 64 : 32, smaller_side);
  plan.embedding_iterations = quick ? kQuickIterations : options.draft ? 6 : 12;
  const int sweeps = full_sweeps(graph.n_edges()), draft_sweeps = std::max(sweeps / 3, 6);
  plan.sweeps = quick           ? std::min(draft_sweeps - 1, 7)
                : options.draft ? draft_sweeps
                : warm          ? sweeps
                                : sweeps + draft_sweeps / 2;
  plan.averaged_sweeps = std::max(1, (plan.sweeps - 6) / 3);
  return plan;
}

}  // namespace fuserec
