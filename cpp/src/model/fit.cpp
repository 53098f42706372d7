// The pipeline:  data -> [factor stage] -> fused model -> [time stage].
#include "fuserec/fit.h"

#include "fused/admm/size.h"
#include "fused/mean/mean_solver.h"
#include "fused/solve.h"
#include "fused/start.h"
#include "model/check_options.h"
#include "model/state.h"
#include "support/require.h"

namespace fuserec {
namespace {

constexpr Index kFewRatings = 5000;  // Their loops are so short that waking threads costs more than it saves.
constexpr double kDefaultTol = 1e-4;
constexpr double kDefaultTolAfterFactors = 3e-3;  // The fused model then moves predictions very little.

void check_warm_start(const Dataset& data, const Dataset& warm) {
  const auto shape = [](const Dataset& d) {
    return std::tuple(d.users.size, d.items.size, d.users.scaling.width(), d.items.scaling.width(),
                      d.context_levels.size());
  };
  require(shape(data) == shape(warm),
          "a warm start needs the same users, items, features and context columns");
}

void fit_factor_stage(ModelState& model, const Options& options, const ModelState* warm,
                      Execution& execution) {
  if (options.n_factors == 0) return;
  const FactorOptions wanted{options.n_factors, options.effort, options.draft, options.seed};
  const auto fields = [](const FactorOptions& o) { return std::tie(o.rank, o.effort, o.draft, o.seed); };
  model.factor_options = wanted;
  if (warm && warm->data == model.data && warm->factor_options &&
      fields(*warm->factor_options) == fields(wanted)) {
    model.factors = warm->factors;
    return;
  }
  const FactorModel* start = warm ? warm->factors.get() : nullptr;
  if (start && options.n_factors.value_or(start->rank) != start->rank) start = nullptr;
  execution.enter("factors");
  model.factors = std::make_shared<const FactorModel>(fit_factors(*model.data, wanted, start, execution));
}

Penalties reported(const Weights& weights) {
  const auto weight = [](double value) { return value < kFullyFused ? value : kInfinity; };
  return {weight(weights.user_fusion), weight(weights.item_fusion), weight(weights.precision_fusion),
          weight(weights.sparsity), weights.tau};
}

// The residuals of the fused model, and what their size says.
void measure_residuals(ModelState& model, const Problem& problem, const Weights& weights,
                       Execution& execution) {
  MeanLoss loss(problem, execution);
  loss.residuals(loss.flatten(model.fused.coefficients), model.residual);
  if (problem.precision == Precision::identity) {
    const Offset n_free = MeanSolver(problem, model.fused.coefficients, execution).n_levels();
    model.noise_variance = residual_variance(problem, model.residual, n_free, weights.pooled_variance);
  }
  // An item without ratings gets the variance of an average rating.
  std::vector<double>& diagonal = model.fused.precision.diagonal;
  const Side& items = model.data->items;
  double variance = 0;
  for (const Index item : items.rated) variance += items.ratings.size(item) / diagonal[item];
  model.new_item_precision = model.data->size() / variance;
  for (Index item = 0; item < items.size && problem.learns_precision(); ++item) {
    if (items.ratings.size(item) == 0) diagonal[item] = model.new_item_precision;
  }
}

void fill_unrated(ModelState& model, Execution& execution) {
  for (Index term = 0; term < count(model.populations); ++term) {
    const Side& side = model.owners(term);
    if (count(side.rated) == side.size) continue;
    Matrix& coefficients = model.fused.coefficients[term];
    execution.for_each(side.size, 64, [&](Index row, int) {
      if (side.ratings.size(row) > 0) return;
      const bool by_features = term < kUserContextTerm && side.features.described[row];
      borrow_coefficients(side, coefficients, model.populations[term],
                          by_features ? side.features.values.row(row) : nullptr, coefficients.row(row));
    });
  }
}

bool reaches(const PrecisionMatrices& precision, double bound) {
  const auto at_bound = [&](double value) { return value >= (1 - 1e-6) * bound; };
  return std::any_of(precision.diagonal.begin(), precision.diagonal.end(), at_bound) ||
         std::any_of(precision.own.begin(), precision.own.end(),
                     [&](auto& own) { return at_bound(own.value); });
}

void fit_fused_stage(ModelState& model, const Problem& problem, const Options& options,
                     const ModelState* warm, Execution& execution) {
  if (warm && bool(warm->factors) != bool(model.factors)) warm = nullptr;
  const bool same_problem = warm && warm->data == model.data && warm->factors == model.factors &&
                            warm->pilot && warm->pilot->suits(problem, options);
  execution.enter("pilot");
  model.pilot = same_problem ? warm->pilot : std::make_shared<const Pilot>(problem, options, execution);
  const Weights weights = model.pilot->weights(options);
  model.fused = starting_point(problem, options, *model.pilot, weights, warm ? &warm->fused : nullptr,
                               warm ? warm->data.get() : nullptr, execution);
  const Stopping stopping{options.tol.value_or(model.factors ? kDefaultTolAfterFactors : kDefaultTol),
                          options.max_iter};
  const auto solve = options.solver == Solver::admm ? solve_admm : solve_fast;
  Summary& summary = model.summary = solve(problem, weights, stopping, model.fused, execution);

  execution.enter("finish");
  if (const auto& level = problem.shared.common_level)
    level->normalise(problem.design, model.fused.coefficients, execution);
  measure_residuals(model, problem, weights, execution);
  model.index();
  fill_unrated(model, execution);

  summary.penalties = reported(weights);
  summary.ceiling = reported(model.pilot->ceiling);
  summary.precision_prior = weights.prior;
  summary.pooled_variance = weights.pooled_variance;
  summary.variance_bound_reached =
      problem.learns_precision() && reaches(model.fused.precision, problem.largest_precision(weights));
  summary.n_correlated_items =
      Index(std::count(problem.may_correlate.begin(), problem.may_correlate.end(), 1));
}

void fit_time_stage(ModelState& model, const Problem& problem, const ModelState* warm, Execution& execution) {
  const Dataset& data = *model.data;
  if (data.ratings.time.empty()) return;
  execution.enter("time");
  const BlockMatrices omega(data, model.fused.precision, problem.block_runs, execution);
  std::vector<double> product(data.size());
  omega.multiply(0, data.n_blocks(), model.residual.data(), product.data());
  for (Index r = 0; r < data.size(); ++r) {
    model.innovation.push_back(float(product[r] / std::sqrt(omega.value[r] * model.noise_variance)));
  }
  model.time = warm && warm->pilot == model.pilot ? warm->time : fit_time(data, model.innovation, execution);
}

}  // namespace

Model fit(const PreparedData& prepared, const Options& options, const Model* warm_start) {
  const Dataset& data = *prepared.dataset();
  const ModelState* warm = warm_start ? &warm_start->state() : nullptr;
  check_options(options, data);
  if (options.solver == Solver::admm) check_admm_size(data);
  if (warm) check_warm_start(data, *warm->data);
  Runtime runtime = options.runtime;
  if (runtime.threads == 0 && data.size() < kFewRatings && options.solver == Solver::fast)
    runtime.threads = 1;
  Execution execution(runtime);
  const auto model = std::make_shared<ModelState>();
  model->data = prepared.dataset();

  fit_factor_stage(*model, options, warm, execution);
  execution.enter("setup");
  const bool same_stage = warm && warm->data == model->data && warm->factors == model->factors;
  const Problem problem(data, model->factors.get(), same_stage ? warm->problem_cache : ProblemCache(),
                        options, execution);
  model->problem_cache = problem.shared;
  fit_fused_stage(*model, problem, options, warm, execution);
  fit_time_stage(*model, problem, warm, execution);

  model->lowest = options.lowest_rating.value_or(data.discrete ? data.lowest : -kInfinity);
  model->highest = options.highest_rating.value_or(data.discrete ? data.highest : kInfinity);
  model->std_scale = options.std_scale;
  model->summary.n_factors = model->factors ? model->factors->rank : 0;
  model->summary.phases = execution.phases();
  return Model(model);
}

}  // namespace fuserec
