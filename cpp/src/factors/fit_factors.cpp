#include "factors/fit_factors.h"

#include <cmath>

#include "data/embedding.h"
#include "factors/calibration.h"
#include "factors/inference/schedule.h"
#include "factors/inference/side_fit.h"
#include "factors/likelihood/observations.h"

namespace fuserec {
namespace {

constexpr float kFirstSpread = 0.2f;
constexpr int kSettlingSweeps = 2;  // Before any variance is learned.

class FactorFit {
 public:
  FactorFit(const Dataset& data, const FactorOptions& options, const FactorModel* warm, Execution& execution)
      : data_(data),
        warm_(warm),
        execution_(execution),
        graph_(data, execution),
        schedule_(make_schedule(data, graph_, options, warm)),
        users_(data.users, graph_.users, schedule_.rank, model_.users, execution),
        items_(data.items, graph_.items, schedule_.rank, model_.items, execution),
        observations_(data, graph_, warm, model_, execution) {
    model_.rank = schedule_.rank;
    describe_rows(options.seed);
    if (warm) {
      users_.start_warm(warm->users);
      items_.start_warm(warm->items);
    } else {
      users_.start_cold(options.seed + 1);
      items_.start_cold(options.seed + 2);
    }
    start_messages();
  }

  FactorModel run() && {
    for (int number = 0; number < schedule_.sweeps; ++number) sweep(number);
    corrections_ = Buffer<CorrectionLine>();
    finish_sides();
    finish_residuals();
    return std::move(model_);
  }

 private:
  void sweep(int number) {
    execution_.enter("factors", number);
    const bool settled = number >= kSettlingSweeps, last = number + 1 == schedule_.sweeps;
    if (number == schedule_.first_fading_sweep) {
      users_.fade_idle_factors(schedule_.fading);
      items_.fade_idle_factors(schedule_.fading);
    }
    observations_.update(settled);
    items_.update_rows(users_, {observations_.edges.data(), corrections(), nullptr});
    if (!last) items_.learn_prior(users_, settled);
    users_.update_rows(items_, {observations_.edges.data(), corrections(), observations_.cavities.data()});
    if (!last) users_.learn_prior(items_, settled);
    if (number < schedule_.sweeps - schedule_.averaged_sweeps) return;
    users_.add_to_result();
    items_.add_to_result();
  }

  void finish_sides() {
    model_.variance_share = variance_share(graph_, users_, items_, observations_.cavities);
    const float user_lift = users_.finish(items_, model_.variance_share);
    const float item_lift = items_.finish(users_, model_.variance_share);
    const float both =
        dot(model_.users.cold_shift.data() + 1, model_.items.cold_shift.data() + 1, schedule_.rank);
    model_.cold_overlap = (user_lift + item_lift) / 2 + both;
  }

  void finish_residuals() {
    observations_.finish();
    model_.scale.variance_gain = variance_gain(model_.residual, model_.sd);
    for (float& sd : model_.sd) sd *= std::sqrt(model_.scale.variance_gain);
  }

  void describe_rows(std::uint64_t seed) {
    const bool standardized = data_.users.scaling.has_constant;
    describe_features(data_.users, standardized, schedule_.most_interactions, model_.users);
    describe_features(data_.items, standardized, schedule_.most_interactions, model_.items);
    if (warm_) {
      model_.users.interaction_features = warm_->users.interaction_features;
      model_.items.interaction_features = warm_->items.interaction_features;
    }
    const Index user_interactions = count(model_.users.interaction_features),
                item_interactions = count(model_.items.interaction_features);
    const Index width = 2 + schedule_.rank + std::max(user_interactions, item_interactions);
    const Embedding embedding =
        embed(graph_, schedule_.embedding_rank, schedule_.embedding_iterations, seed, execution_);
    users_.prepare(embedding.users, std::vector<float>(embedding.singular_values.size(), 1),
                   item_interactions, width);
    items_.prepare(embedding.items, embedding.singular_values, user_interactions, width);
  }

  // The users speak first, with no rating left out yet.
  void start_messages() {
    const Index width = whole_lines(1 + schedule_.rank), factors_end = 1 + schedule_.rank;
    // Left uninitialised, for all threads to fill.
    corrections_.resize((Offset(graph_.n_edges()) * width) / CorrectionLine::kSize + 1);
    graph_.users.for_each_row(execution_, [&](Index user, int) {
      const Index begin = graph_.users.edges.start[user], end = begin + graph_.users.degree(user);
      std::fill(corrections() + Offset(begin) * width, corrections() + Offset(end) * width, Correction(0));
      for (Index e = begin; e < end; ++e) observations_.edges[e].variance = warm_ ? 0 : kFirstSpread;
      for (Index e = begin; warm_ && e < end; ++e) {
        const Index item = graph_.users.other[e];
        const float* mean = users_.mean().row(user);
        const float shift = mean[0] + dot(mean + factors_end, items_.design().row(item) + factors_end,
                                          users_.size() - factors_end);
        observations_.edges[e].shift = shift;
        observations_.cavities[e] = {
            shift + dot(items_.mean().row(item), users_.design().row(user), items_.size()), 0, 0};
      }
    });
  }

  struct alignas(64) CorrectionLine {
    static constexpr Index kSize = 32;
    Correction values[kSize];
  };
  Correction* corrections() { return reinterpret_cast<Correction*>(corrections_.data()); }

  const Dataset& data_;
  const FactorModel* warm_;
  Execution& execution_;
  FactorModel model_;
  const Graph graph_;
  const Schedule schedule_;
  SideFit users_, items_;
  Observations observations_;
  Buffer<CorrectionLine> corrections_;
};

}  // namespace

FactorModel fit_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution) {
  execution.enter("factors");
  FactorModel model = FactorFit(data, options, warm, execution).run();
  if (warm || options.rank || options.effort == Effort::quick) return model;
  for (FactorOptions larger = options; (larger.rank = larger_rank(data, model));) {
    model = FactorFit(data, larger, nullptr, execution).run();
  }
  return model;
}

}  // namespace fuserec
