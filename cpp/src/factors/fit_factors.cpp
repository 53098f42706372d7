// Chooses the size of the factor model, and fits it. docs/inference.md gives the reasons.
#include "factors/fit_factors.h"

#include <utility>

#include "data/embedding.h"
#include "factors/inference/converge.h"
#include "factors/inference/offsets.h"
#include "factors/prior/interactions.h"

namespace fuserec {
namespace {

// Ranks go 6, 14, 30, 62. With the offset and the observation, the last three fill whole cache lines.
constexpr Index kSmallestRank = 6, kQuickRank = 14, kLargestFirstRank = 30, kLargestRank = 62;
constexpr Index next_rank(Index rank) { return 2 * rank + 2; }
// No factor is spare if the ratings remove this share of the prior variance of each. Spare ones stay below
// 0.2.
constexpr float kWellDetermined = 0.5f;
constexpr Index kMostInteractions = 16;  // Per side.
constexpr Index kManyEdges = 250'000;

class FactorStage {
 public:
  FactorStage(const Dataset& data, const Graph& graph, FactorPlan plan, const FactorOptions& options,
              const FactorModel* warm, const Shards& shards, Execution& execution)
      : options_(options),
        warm_(warm),
        execution_(execution),
        n_ratings_(shards.total(double(data.size()))),
        n_edges_(shards.total(double(graph.n_edges()))),
        n_users_(Index(shards.total(double(data.users.rated.size())))),
        n_items_(count(data.items.rated)),
        offsets_error_(plan.offsets_error),
        inputs_{data,
                graph,
                shards,
                std::move(plan.blank),
                {data.users, graph.users, {}, plan.user_offset_variance, shards},
                {data.items, graph.items, {}, plan.item_offset_variance, kAlone},
                std::move(plan.user_offsets),
                options.seed} {
    const Embedding embedding =
        embed(graph, embedding_rank(), quick() ? 2 : 12, options.seed, shards, execution);
    const std::vector<float>& lengths = embedding.singular_values;
    describe(embedding.users, std::vector<float>(lengths.size(), 1), inputs_.users, inputs_.blank.users);
    describe(embedding.items, lengths, inputs_.items, inputs_.blank.items);
  }

  FactorModel run() {
    Index first_rank = quick() ? kQuickRank : kSmallestRank;
    while (!quick() && first_rank < kLargestFirstRank && supports(2 * first_rank))
      first_rank = next_rank(first_rank);
    Converged best =
        fit(warm_ ? warm_->rank : options_.rank.value_or(std::min(first_rank, most_rank())), true, warm_);
    const auto offer = [&](Converged other) {
      const bool is_better = other.expected_error < best.expected_error;
      if (is_better) best = std::move(other);
      return is_better;
    };
    for (bool grows = !warm_ && !options_.rank && !quick(); grows;) {
      const Index rank = best.model.rank, larger = std::min({next_rank(rank), kLargestRank, most_rank()});
      grows = best.weakest_factor > kWellDetermined && larger > rank && supports(rank) &&
              offer(fit(larger, true, nullptr));
    }
    if (!(best.expected_error <= offsets_error_)) {
      inputs_.blank.users.interaction_features.clear();
      inputs_.blank.items.interaction_features.clear();
      offer(fit(best.model.rank, false, nullptr));
    }
    best.model.users.embedding = std::move(inputs_.users.embedding);
    best.model.items.embedding = std::move(inputs_.items.embedding);
    return std::move(best.model);
  }

 private:
  bool quick() const { return options_.effort == Effort::quick; }
  Index most_rank() const { return std::min(n_users_, n_items_); }
  // Whether there are at least as many rated pairs as factor values.
  bool supports(Index rank) const { return n_edges_ >= double(rank) * (n_users_ + n_items_); }
  Index embedding_rank() const {
    const bool is_large = supports(kLargestFirstRank) && n_edges_ >= kManyEdges;
    return std::min(quick() ? 16 : is_large ? 64 : 32, most_rank());
  }

  // The rows of the embedding stay out of the blank model, which each fit copies.
  static void describe(const Panel& embedding, const std::vector<float>& lengths, SideInputs& inputs,
                       FactorSide& side) {
    side.degree = inputs.adjacency.whole_degree;
    side.embedding = embedding.to_grid(count(lengths));
    describe_history(inputs.data.rated, lengths, inputs.row_shards, side);
    inputs.embedding = std::exchange(side.embedding, Grid<float>(0, count(lengths)));
  }

  Converged fit(Index rank, bool with_factors, const FactorModel* warm) {
    Converged result =
        converge(FactorFit(inputs_, rank, with_factors, warm, execution_), options_, execution_);
    // The variances were learned from the ratings that are left out too. Akaike's correction allows for that.
    const Index n_variances = with_factors ? result.model.users.mean.cols + result.model.items.mean.cols : 0;
    result.expected_error *= 1 + 2.0 * n_variances / n_ratings_;
    return result;
  }

  const FactorOptions& options_;
  const FactorModel* warm_;
  Execution& execution_;
  const double n_ratings_, n_edges_;  // These four count all shards.
  const Index n_users_, n_items_;
  const double offsets_error_;
  FactorInputs inputs_;
};

}  // namespace

FactorPlan plan_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution) {
  FactorModel blank;
  blank.scale = make_scale(data);
  const bool standardized = data.users.scaling.has_constant;
  describe_features(data.users, standardized, blank.users);
  describe_features(data.items, standardized, blank.items);
  Offsets offsets(data, blank.scale, execution);
  if (warm) {
    blank.users.interaction_features = warm->users.interaction_features;
    blank.items.interaction_features = warm->items.interaction_features;
  } else if (options.effort != Effort::quick) {
    blank.users.interaction_features =
        choose_interaction_features(data.users, blank.users, data.items, data.ratings.user, offsets.residual,
                                    kMostInteractions, execution);
    blank.items.interaction_features =
        choose_interaction_features(data.items, blank.items, data.users, data.ratings.item, offsets.residual,
                                    kMostInteractions, execution);
  }
  return {std::move(blank), std::move(offsets.of_users), offsets.user_variance, offsets.item_variance,
          offsets.leave_one_out_error};
}

FactorModel infer_factors(const Dataset& data, const Graph& graph, FactorPlan plan,
                          const FactorOptions& options, const FactorModel* warm, const Shards& shards,
                          Execution& execution) {
  return FactorStage(data, graph, std::move(plan), options, warm, shards, execution).run();
}

FactorModel fit_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution) {
  execution.enter("factors");
  const Graph graph(data, kAlone, execution);
  FactorModel model = infer_factors(data, graph, plan_factors(data, options, warm, execution), options, warm,
                                    kAlone, execution);
  complete_factors(data, graph, model, execution);
  return model;
}

}  // namespace fuserec
