// Chooses the size of the factor model, and fits it. docs/inference.md gives the reasons.
#include "factors/fit_factors.h"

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
  FactorStage(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
              Execution& execution)
      : data_(data),
        options_(options),
        warm_(warm),
        execution_(execution),
        graph_(data, execution),
        embedding_(embed(graph_, embedding_rank(), quick() ? 3 : 12, options.seed, execution)),
        inputs_{data, graph_, embedding_, {}, options.seed} {
    describe();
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
    return std::move(best.model);
  }

 private:
  bool quick() const { return options_.effort == Effort::quick; }
  Index most_rank() const { return std::min(count(data_.users.rated), count(data_.items.rated)); }
  // Whether there are at least as many rated pairs as factor values.
  bool supports(Index rank) const {
    return graph_.n_edges() >= Offset(rank) * (count(data_.users.rated) + count(data_.items.rated));
  }
  Index embedding_rank() const {
    return std::min(quick()                                                         ? 16
                    : supports(kLargestFirstRank) && graph_.n_edges() >= kManyEdges ? 64
                                                                                    : 32,
                    most_rank());
  }

  void describe() {
    FactorModel& blank = inputs_.blank;
    blank.scale = make_scale(data_);
    const bool standardized = data_.users.scaling.has_constant;
    describe_features(data_.users, standardized, blank.users);
    describe_features(data_.items, standardized, blank.items);
    const Offsets offsets(data_, blank.scale, execution_);
    inputs_.user_offset_variance = offsets.user_variance;
    inputs_.item_offset_variance = offsets.item_variance;
    offsets_error_ = offsets.leave_one_out_error;
    if (warm_) {
      blank.users.interaction_features = warm_->users.interaction_features;
      blank.items.interaction_features = warm_->items.interaction_features;
    } else if (!quick()) {
      blank.users.interaction_features =
          choose_interaction_features(data_.users, blank.users, data_.items, data_.ratings.user,
                                      offsets.residual, kMostInteractions, execution_);
      blank.items.interaction_features =
          choose_interaction_features(data_.items, blank.items, data_.users, data_.ratings.item,
                                      offsets.residual, kMostInteractions, execution_);
    }
  }

  Converged fit(Index rank, bool with_factors, const FactorModel* warm) {
    Converged result =
        converge(FactorFit(inputs_, rank, with_factors, warm, execution_), options_, execution_);
    // The variances were learned from the ratings that are left out too. Akaike's correction allows for that.
    const Index n_variances = with_factors ? result.model.users.mean.cols + result.model.items.mean.cols : 0;
    result.expected_error *= 1 + 2.0 * n_variances / data_.size();
    return result;
  }

  const Dataset& data_;
  const FactorOptions& options_;
  const FactorModel* warm_;
  Execution& execution_;
  const Graph graph_;
  const Embedding embedding_;
  FactorInputs inputs_;
  double offsets_error_ = 0;
};

}  // namespace

FactorModel fit_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution) {
  execution.enter("factors");
  return FactorStage(data, options, warm, execution).run();
}

}  // namespace fuserec
