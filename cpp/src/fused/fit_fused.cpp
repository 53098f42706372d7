#include "fused/fit_fused.h"

#include "fused/mean/mean_solver.h"
#include "fused/solve.h"
#include "fused/start.h"

namespace fuserec {
namespace {

constexpr double kDefaultTol = 1e-4;
constexpr double kDefaultTolAfterFactors = 3e-3;  // The fused model then moves predictions very little.

Penalties reported(const Weights& weights) {
  const auto weight = [](double value) { return value < kFullyFused ? value : kInfinity; };
  return {weight(weights.user_fusion), weight(weights.item_fusion), weight(weights.precision_fusion),
          weight(weights.sparsity), weights.tau};
}

ErrorModel measure_errors(const Problem& problem, const Weights& weights, const FusedState& state,
                          Execution& execution) {
  ErrorModel errors;
  errors.precision = state.precision;
  MeanLoss loss(problem, execution);
  loss.residuals(loss.flatten(state.coefficients), errors.residual);
  if (problem.precision == Precision::identity) {
    const Offset n_free = MeanSolver(problem, state.coefficients, execution).n_levels();
    errors.noise_variance = residual_variance(problem, errors.residual, n_free, weights.pooled_variance);
  }
  // An item without ratings gets the variance of an average rating.
  std::vector<double>& diagonal = errors.precision.diagonal;
  const Side& items = problem.data.items;
  double variance = 0;
  for (const Index item : items.rated) variance += items.ratings.size(item) / diagonal[item];
  errors.new_item_precision = problem.data.size() / variance;
  for (Index item = 0; item < items.size && problem.learns_precision(); ++item) {
    if (items.ratings.size(item) == 0) diagonal[item] = errors.new_item_precision;
  }
  return errors;
}

void fill_unrated(const Dataset& data, FusedModel& model, Execution& execution) {
  for (Index term = 0; term < count(model.populations); ++term) {
    const Side& side = owners_of(data, term);
    if (count(side.rated) == side.size) continue;
    Matrix& coefficients = model.coefficients[term];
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

}  // namespace

FusedFit fit_fused(const Dataset& data, const FactorModel* factors, const Options& options,
                   const FusedStart* warm, FusedCache& cache, Execution& execution) {
  execution.enter("setup");
  const Problem problem(data, factors, cache.problem, options, execution);
  cache.problem = problem.shared;
  execution.enter("pilot");
  if (!cache.pilot || !cache.pilot->suits(problem, options))
    cache.pilot = std::make_shared<const Pilot>(problem, options, execution);
  const Pilot& pilot = *cache.pilot;
  const Weights weights = pilot.weights(options);
  FusedState state = starting_point(problem, options, pilot, weights, warm ? &warm->state : nullptr,
                                    warm ? warm->data : nullptr, execution);
  const Stopping stopping{options.tol.value_or(factors ? kDefaultTolAfterFactors : kDefaultTol),
                          options.max_iter};
  const auto solve = options.solver == Solver::admm ? solve_admm : solve_fast;
  FusedFit fit;
  Summary& summary = fit.summary = solve(problem, weights, stopping, state, execution);

  execution.enter("finish");
  if (const auto& level = problem.shared.common_level)
    level->normalise(problem.design, state.coefficients, execution);
  fit.errors = measure_errors(problem, weights, state, execution);
  fit.mean.coefficients = std::move(state.coefficients);
  fit.mean.index(data);
  fill_unrated(data, fit.mean, execution);

  summary.penalties = reported(weights);
  summary.ceiling = reported(pilot.ceiling);
  summary.precision_prior = weights.prior;
  summary.pooled_variance = weights.pooled_variance;
  summary.variance_bound_reached =
      problem.learns_precision() && reaches(fit.errors.precision, problem.largest_precision(weights));
  summary.n_correlated_items =
      Index(std::count(problem.may_correlate.begin(), problem.may_correlate.end(), 1));
  return fit;
}

}  // namespace fuserec
