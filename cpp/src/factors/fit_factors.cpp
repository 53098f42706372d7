#include "factors/fit_factors.h"

#include <memory>

#include "factors/embedding.h"
#include "factors/observations.h"
#include "factors/plan.h"
#include "factors/side_fit.h"

namespace fuserec {
namespace {

constexpr float kFirstSpread = 0.2f;
constexpr int kSettlingSweeps = 1;  // Before any variance is learned.
constexpr int kWarmSettling = 2;

class FactorFit {
 public:
  FactorFit(const Dataset& data, const FactorOptions& options, const FactorModel* warm, Execution& execution)
      : data_(data),
        warm_(warm),
        execution_(execution),
        graph_(data, execution),
        plan_(make_plan(data, graph_, options, warm)),
        users_(data.users, graph_.users, plan_.rank, model_.users, execution),
        items_(data.items, graph_.items, plan_.rank, model_.items, execution),
        observations_(data, graph_, warm, model_, execution) {
    model_.rank = plan_.rank;
    describe_rows(options.seed);
    if (warm) {
      users_.start_warm(warm->users);
      items_.start_warm(warm->items);
    } else {
      users_.start_cold(options.seed);
      items_.start_cold(options.seed);
    }
    start_messages();
  }

  FactorModel run() && {
    const int settling = warm_ ? kWarmSettling : kSettlingSweeps;
    for (int sweep = 0; sweep < plan_.sweeps; ++sweep) {
      execution_.enter("factors", sweep);
      const bool settled = sweep > settling;
      observations_.update(settled);
      const Learning learning = sweep + 1 == plan_.sweeps ? Learning::nothing
                                : settled                 ? Learning::everything
                                                          : Learning::weights;
      items_.update(users_, layout(sweep, nullptr), learning);
      users_.update(items_, layout(sweep, observations_.cavities.data()), learning);
    }
    corrections_.reset();
    users_.finish(items_);
    items_.finish(users_);
    observations_.finish();
    return std::move(model_);
  }

 private:
  void describe_rows(std::uint64_t seed) {
    const bool standardized = data_.users.scaling.has_constant;
    describe_features(data_.users, standardized, plan_.most_traits, model_.users);
    describe_features(data_.items, standardized, plan_.most_traits, model_.items);
    if (warm_) {
      model_.users.traits = warm_->users.traits;
      model_.items.traits = warm_->items.traits;
    }
    const Index user_traits = count(model_.users.traits), item_traits = count(model_.items.traits);
    const Index width = 2 + plan_.rank + std::max(user_traits, item_traits);
    const Embedding embedding =
        embed(graph_, plan_.embedding_rank, plan_.embedding_iterations, seed, execution_);
    users_.prepare(embedding.users, std::vector<float>(embedding.singular_values.size(), 1), item_traits,
                   width);
    items_.prepare(embedding.items, embedding.singular_values, user_traits, width);
  }

  // The users speak first, with no rating left out yet.
  void start_messages() {
    const Index width = whole_lines(1 + plan_.rank), factors_end = 1 + plan_.rank;
    // Left uninitialised, for all threads to fill.
    corrections_.reset(new CorrectionLine[(Offset(graph_.n_edges()) * width) / CorrectionLine::kSize + 1]);
    graph_.users.for_each_row(execution_, [&](Index user, int) {
      const Index begin = graph_.users.edges.start[user], end = begin + graph_.users.degree(user);
      std::fill(corrections() + Offset(begin) * width, corrections() + Offset(end) * width, Correction(0));
      for (Index e = begin; e < end; ++e) observations_.edges[e].spread = warm_ ? 0 : kFirstSpread;
      for (Index e = begin; warm_ && e < end; ++e) {
        const Index item = graph_.users.other[e];
        const float* mean = users_.mean().row(user);
        const float shift =
            dot(mean + factors_end, items_.design().row(item) + factors_end, users_.size() - factors_end);
        observations_.edges[e].shift = shift;
        observations_.cavities[e] = {
            mean[0] + shift + dot(items_.mean().row(item), users_.design().row(user), items_.size()), 0, 0};
      }
    });
  }

  struct alignas(64) CorrectionLine {
    static constexpr Index kSize = 32;
    Correction values[kSize];
  };
  Correction* corrections() { return reinterpret_cast<Correction*>(corrections_.get()); }

  RowLayout layout(int sweep, Cavity* cavities) {
    const float damping = sweep > 0 || warm_ ? plan_.damping : 0;
    return {plan_.rank, 0, nullptr, nullptr, observations_.edges.data(), corrections(), cavities, damping};
  }

  const Dataset& data_;
  const FactorModel* warm_;
  Execution& execution_;
  FactorModel model_;
  const Graph graph_;
  const Plan plan_;
  SideFit users_, items_;
  Observations observations_;
  std::unique_ptr<CorrectionLine[]> corrections_;
};

}  // namespace

FactorModel fit_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution) {
  execution.enter("factors");
  return FactorFit(data, options, warm, execution).run();
}

}  // namespace fuserec
