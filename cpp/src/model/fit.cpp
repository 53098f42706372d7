// The one place that puts the stages together:  data -> [factors] -> [fused model] -> [links] -> [time],
// and beside them the choice model.
#include "fuserec/fit.h"

#include "choices/fit_choices.h"
#include "distribution/level_model.h"
#include "fused/admm/size.h"
#include "links/fit_links.h"
#include "model/check_options.h"
#include "model/fit_stages.h"
#include "model/workspace.h"
#include "support/require.h"

namespace fuserec {
namespace {

constexpr Index kFewRatings = 5000;  // Their loops are so short that waking threads costs more than it saves.

void check_warm_start(const Dataset& data, const Dataset& warm) {
  const auto shape = [](const Dataset& d) {
    return std::tuple(d.users.size, d.items.size, d.users.scaling.width(), d.items.scaling.width(),
                      d.context_levels.size());
  };
  require(shape(data) == shape(warm),
          "a warm start needs the same users, items, features and context columns");
}

// After factors a test chooses the links, unless the caller's sparsity does.
bool wants_tested_links(const Options& options) {
  return options.n_factors != 0 && options.precision == Precision::full && options.effort == Effort::normal &&
         !options.penalties.sparsity;
}

class ModelFit {
 public:
  ModelFit(ModelState& model, Workspace& workspace, const Options& options, const ModelState* warm,
           Execution& execution)
      : model_(&model),
        data_(*model.data),
        options_(options),
        warm_(warm),
        execution_(execution),
        workspace_(workspace) {
    check_options(options, data_);
    if (options.solver == Solver::admm) check_admm_size(data_);
    if (warm && warm->data == model_->data) reused_ = workspace_.take();
    if (warm && warm->factors != reused_.factors) reused_ = {};
  }

  void run(const KeptLinks& kept = {}) {
    model_->effort = options_.effort;
    model_->seed = options_.seed;
    if (data_.size() > 0) {
      add_rating_model(kept);
    } else {
      model_->summary.has_fused_model = false;
    }
    // Ratings alone may be meant only for predictions, so their choice model waits for the first list.
    if (!data_.events.user.empty() && !options_.draft) model_->choice_model(execution_);
    model_->summary.phases = execution_.phases();
  }

 private:
  void add_rating_model(const KeptLinks& kept) {
    if (!model_->factors) add_factors();
    if (wants_fused_model(options_)) {
      add_fused_model();
    } else {
      add_independent_errors();
    }
    if (wants_tested_links(options_)) add_links(kept);
    model_->errors.index();
    if (!data_.ratings.time.empty()) add_time();
    finish();
    workspace_.leave(std::move(reused_));
  }

  void add_factors() {
    const FactorOptions wanted = factor_options_of(options_);
    if (options_.n_factors == 0) {
      if (reused_.factors) reused_ = {};
    } else if (!reused_.factors || !reused_.factor_options.is_same_stage(wanted)) {
      const FactorModel* start = warm_ ? warm_->factors.get() : nullptr;
      if (start && options_.n_factors.value_or(start->rank) != start->rank) start = nullptr;
      reused_ = {
          std::make_shared<const FactorModel>(fit_factors(data_, wanted, start, execution_)), wanted, {}};
    }
    model_->factors = reused_.factors;
  }

  void add_fused_model() {
    std::optional<FusedStart> start;
    if (warm_ && warm_->fused && bool(warm_->factors) == bool(model_->factors))
      start = {{warm_->fused->coefficients, warm_->errors.precision}, warm_->data.get()};
    Options options = options_;
    if (wants_tested_links(options)) options.precision = Precision::diagonal;
    FusedFit fit = fit_fused(data_, model_->factors.get(), options, start ? &*start : nullptr, reused_.fused,
                             execution_);
    model_->fused = std::move(fit.mean);
    model_->errors = std::move(fit.errors);
    model_->summary = std::move(fit.summary);
  }

  void add_independent_errors() {
    const FactorModel& factors = *model_->factors;
    ErrorModel& errors = model_->errors;
    errors.precision.diagonal.assign(data_.items.size, 1);
    errors.residual.resize(data_.size());
    execution_.for_each(data_.size(), 1 << 16,
                        [&](Index r, int) { errors.residual[r] = factors.residual[r] / factors.sd[r]; });

    Summary& summary = model_->summary;
    summary.history = factors.convergence.losses;
    summary.n_iter = count(summary.history);
    summary.objective = factors.convergence.loss;
    summary.optimality = factors.convergence.last_change;
    summary.penalties = summary.ceiling = {kInfinity, kInfinity, kInfinity, kInfinity, kInfinity};
    summary.pooled_variance = 1;
  }

  void add_links(const KeptLinks& kept) {
    execution_.enter("links");
    model_->errors.max_pairs = options_.max_pairs.value_or(-1);
    model_->summary.n_correlated_items = fit_links(*model_->factors, data_, kept, model_->errors, execution_);
    model_->summary.penalties.sparsity.reset();
  }

  void add_time() {
    execution_.enter("time");
    model_->innovation = innovations(data_, model_->errors, execution_);
    const bool same_stage = warm_ && warm_->data == model_->data && warm_->factors == model_->factors;
    model_->time = same_stage ? warm_->time : fit_time(data_, model_->innovation, execution_);
  }

  void finish() {
    model_->lowest = options_.lowest_rating.value_or(data_.discrete ? data_.lowest : -kInfinity);
    model_->highest = options_.highest_rating.value_or(data_.discrete ? data_.highest : kInfinity);
    // The thesis's model keeps its linear mean, unless that is to be read as a probability.
    const Index n_levels = count(levels_of(data_));
    if (model_->factors ? n_levels > 1 : n_levels == 2 && !options_.lowest_rating)
      model_->soft_limits = fit_soft_limits(data_, n_levels, model_->factors.get());
    model_->std_scale = options_.std_scale;
    Summary& summary = model_->summary;
    for (const auto& entry : model_->errors.precision.entries)
      summary.n_linked_pairs += entry.shared != 0 ? entry.n_raters : 0;
    if (const auto& factors = model_->factors) {
      summary.n_factors = factors->rank;
      summary.n_sweeps = count(factors->convergence.losses);
      if (!factors->convergence.converged) summary.status = Status::max_iterations;
    }
    summary.has_fused_model = bool(model_->fused);
  }

  ModelState* const model_;
  const Dataset& data_;
  const Options& options_;
  const ModelState* warm_;
  Execution& execution_;
  Workspace& workspace_;
  Workspace::Contents reused_;
};

}  // namespace

const ChoiceModel& ModelState::choice_model(Execution& execution) const {
  return *choices.share([&] {
    return std::make_shared<ChoiceModel>(
        fit_choices(*data, effort, seed, earlier_choices.get(), kAlone, execution));
  });
}

PreparedData::PreparedData(const Data& data)
    : dataset_(std::make_shared<const Dataset>(data)), workspace_(std::make_shared<Workspace>()) {}

Ratings PreparedData::ratings() const { return dataset_->ratings_as_given(); }

// After factors the fused model has next to nothing left to find, so it runs only if the options speak of it.
bool wants_fused_model(const Options& options) {
  const Penalties& given = options.penalties;
  const auto weights = {given.user_fusion, given.item_fusion, given.precision_fusion, given.sparsity};
  return options.n_factors == 0 || options.penalty == Penalty::tlp || options.solver == Solver::admm ||
         std::any_of(weights.begin(), weights.end(),
                     [](auto weight) { return weight && *weight < kInfinity; });
}

FactorOptions factor_options_of(const Options& options) {
  return {options.n_factors, options.effort, options.draft, options.seed, options.max_iter};
}

Runtime runtime_for(const Dataset& data, const Options& options) {
  Runtime runtime = options.runtime;
  if (runtime.threads == 0 && data.size() + count(data.events.user) < kFewRatings &&
      options.solver == Solver::fast)
    runtime.threads = 1;
  return runtime;
}

void fit_stages(ModelState& model, const Options& options, const ModelState* warm, Execution& execution,
                const KeptLinks& kept) {
  Workspace workspace;
  ModelFit(model, workspace, options, warm, execution).run(kept);
}

Model fit(const PreparedData& prepared, const Options& options, const Model* warm_start) {
  const Dataset& data = *prepared.dataset();
  const ModelState* warm = warm_start ? &warm_start->state() : nullptr;
  if (warm) check_warm_start(data, *warm->data);
  Execution execution(runtime_for(data, options));
  const auto model = std::make_shared<ModelState>();
  model->data = prepared.dataset();
  ModelFit(*model, prepared.workspace(), options, warm, execution).run();
  return Model(model);
}

}  // namespace fuserec
