// Chooses the size of the factor model, and fits it. docs/inference.md gives the reasons.
#include "factors/fit_factors.h"

#include "factors/inference/converge.h"
#include "factors/prior/interactions.h"
#include "factors/prior/offsets.h"

namespace fuserec {
namespace {

// With the offset and the observation, these ranks fill whole cache lines.
constexpr Index kSmallRank = 14, kMediumRank = 30, kLargeRank = 62;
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
    const Index first_rank = !quick() && supports(kMediumRank) ? kMediumRank : kSmallRank;
    Converged best =
        fit(warm_ ? warm_->rank : options_.rank.value_or(std::min(first_rank, most_rank())), true, warm_);
    const auto offer = [&](Converged other) {
      const bool is_better = other.squared_error < best.squared_error;
      if (is_better) best = std::move(other);
      return is_better;
    };
    for (bool grows = !warm_ && !options_.rank && !quick(); grows;) {
      const Index rank = best.model.rank, larger = std::min({2 * rank + 2, kLargeRank, most_rank()});
      grows = best.weakest_factor > kWellDetermined && larger > rank && supports(rank) &&
              offer(fit(larger, true, nullptr));
    }
    if (!(best.squared_error <= offsets_error_)) {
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
    return std::min(quick()                                                   ? 16
                    : supports(kMediumRank) && graph_.n_edges() >= kManyEdges ? 64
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
    return converge(FactorFit(inputs_, rank, with_factors, warm, execution_), options_, execution_);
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
