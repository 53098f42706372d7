#include "fused/pilot.h"

#include "fused/mean/mean_solver.h"
#include "fused/precision/kkt_screening.h"

namespace fuserec {
namespace {

constexpr double kPilotTol = 1e-2;
// The moment estimate of the noise is a difference, and can vanish.
constexpr double kLeastNoiseShare = 0.02;
constexpr double kLeastExcess = 0.1;  // Of squared gradients over what noise alone gives.
// With more ratings per coefficient than this, residuals measure the noise. The measuring starts from a share
// of the variance, and ends when a fit confirms a share of the noise that it assumed.
constexpr double kRatingsPerCoefficient = 2, kFirstNoiseShare = 0.7, kSettledNoise = 0.8;
constexpr double kTauPerSd = 0.4;
constexpr double kDefaultPrior = 10;
// An entry becomes non-zero when its residuals' products add up to this many standard errors, for an entry
// with a typical number of raters.
constexpr double kEvidence = 3;
// A user leaves a shared entry when the product of their two residuals passes this many variances.
constexpr double kOutlyingProduct = 16;

// Sums over one side's columns of the fully fused fit.
struct Moments {
  double excess = 0;  // g^2 - h V
  double curvature = 0;
  double squared_curvature = 0;
  double ceiling = 0;

  Moments& operator+=(const Moments& other) {
    excess += other.excess;
    curvature += other.curvature;
    squared_curvature += other.squared_curvature;
    ceiling = std::max(ceiling, other.ceiling);
    return *this;
  }
  double coefficient_variance() const { return excess > 0 ? excess / squared_curvature : 0; }
};

Moments column_moments(double* g, const double* h, Index n, double variance) {
  const double total_curvature = std::accumulate(h, h + n, 0.0);
  if (!(total_curvature > 0)) return {};
  const double common_step = std::accumulate(g, g + n, 0.0) / total_curvature;
  Moments moments;
  for (Index k = 0; k < n; ++k) {
    g[k] -= common_step * h[k];
    moments += {square(g[k]) - h[k] * variance, h[k], square(h[k]), 0};
  }
  // The column stays fused while no k owners pull harder than their k (n - k) pairs, each of weight/2, hold.
  std::sort(g, g + n);
  double pull = 0;
  for (Index k = 1; k < n; ++k) {
    pull -= g[k - 1];
    moments.ceiling = std::max(moments.ceiling, 2 * pull / k / (n - k));
  }
  return moments;
}

// How the variance around the fully fused fit divides between the coefficients and the noise, by moments.
struct VarianceSplit {
  double variance, noise;
  bool well_determined;  // Whether the residuals of a fit can measure the noise.
};

// Sets the fusion weights for independent ratings of unit variance, and a first guess at the noise.
VarianceSplit weigh_fusion(const Problem& problem, Execution& execution, Pilot& pilot,
                           std::vector<double>& residual) {
  MeanLoss loss(problem, execution);
  const BlockMatrices identity(problem.data);
  std::vector<double> gradient, curvature;
  const double n = problem.data.size();
  const double variance = 2 * loss.evaluate(loss.flatten(pilot.fused), identity, residual, gradient) / n;
  loss.curvature(identity, curvature);

  Moments sides[2];
  double noise = variance;
  for (const Index term : {kUserTerm, kItemTerm}) {
    sides[term] = execution.sum(count(loss.columns()), 1, [&](Index c, int) {
      const Column& column = loss.columns()[c];
      if (column.term != term) return Moments{};
      return column_moments(&gradient[column.first], &curvature[column.first], column.size, variance);
    });
    noise -= sides[term].coefficient_variance() * sides[term].curvature / n;
  }
  noise = std::max(noise, kLeastNoiseShare * variance);
  const bool exact =
      variance < 1e-20 * problem.variance;  // Constant ratings, or fewer than there are features.
  pilot.defaults.pooled_variance = exact || problem.after_factors() ? problem.variance
                                   : pilot.brief                    ? variance
                                                                    : noise;

  for (const Index term : {kUserTerm, kItemTerm}) {
    // The factors have usually taken all that sets owners apart, and then no weight is worth trying.
    const bool spent = problem.after_factors() && problem.data.context_levels.empty() &&
                       sides[term].excess < kLeastExcess * variance * sides[term].curvature;
    if (exact || spent || sides[term].ceiling <= 0) continue;
    const auto weight = term == kUserTerm ? &Weights::user_fusion : &Weights::item_fusion;
    pilot.ceiling.*weight = sides[term].ceiling;
    if (problem.after_factors()) continue;
    const double force = noise * std::sqrt(2 / sides[term].coefficient_variance());
    pilot.defaults.*weight =
        std::min(2 * force / count(problem.design.terms()[term].rated), sides[term].ceiling / 2);
  }
  return {variance, noise, !exact && noise < variance && n > kRatingsPerCoefficient * loss.size()};
}

// Moments count what correlated features share once for each, and so can find far too little noise. This
// measures it instead, by fits that come down from strong weights, where they are quick.
void correct_fusion(const Problem& problem, const VarianceSplit& moments, Pilot& pilot, MeanSolver& solver) {
  const Weights guessed = pilot.defaults;
  const auto set_weights = [&](double noise) {
    const double factor =
        noise / moments.noise * std::sqrt((moments.variance - moments.noise) / (moments.variance - noise));
    for (const auto weight : {&Weights::user_fusion, &Weights::item_fusion}) {
      if (guessed.*weight < kFullyFused)
        pilot.defaults.*weight = std::min(factor * guessed.*weight, pilot.ceiling.*weight / 2);
    }
  };
  double noise = std::max(moments.noise, kFirstNoiseShare * moments.variance);
  while (noise > moments.noise) {
    set_weights(noise);
    solver.descend(BlockMatrices(problem.data), pilot.defaults, kPilotTol, 0);
    const double measured = residual_variance(problem, solver.residual(), solver.n_levels(), 0);
    if (measured > kSettledNoise * noise) return;
    noise = measured;
  }
  pilot.defaults = guessed;
}

void weigh_precision(const Problem& problem, Execution& execution, Pilot& pilot,
                     const std::vector<double>& residual) {
  const double n = problem.data.n_blocks(), variance = pilot.defaults.pooled_variance;
  double largest_square = variance;
  for (const double e : residual) largest_square = std::max(largest_square, square(e));
  pilot.ceiling.precision_fusion = 2 * largest_square / n;
  if (!problem.after_factors()) pilot.defaults.precision_fusion = kOutlyingProduct * variance / n;
  if (problem.precision != Precision::full) return;

  KktScreening screen(problem, execution);
  screen.measure(BlockMatrices(problem.data), residual);
  const KktScreening::Survey survey = screen.survey();
  if (survey.largest_sum <= 0) return;
  const double standard_error = variance * std::sqrt(survey.squared_raters / survey.n_pairs);
  pilot.ceiling.sparsity = survey.largest_sum / n;
  pilot.defaults.sparsity = kEvidence * standard_error / n;
}

// The root mean square of the standard deviations of the columns that are not wholly fused.
double coefficient_sd(const Problem& problem, const Coefficients& coefficients) {
  double total = 0, n_columns = 0;
  for (const Index term : {kUserTerm, kItemTerm}) {
    const std::vector<Index>& rated = problem.design.terms()[term].rated;
    const Matrix& matrix = coefficients[term];
    for (Index c = 0; c < matrix.cols; ++c) {
      double sum = 0, squares = 0;
      for (const Index owner : rated) {
        sum += matrix(owner, c) - matrix(rated[0], c);
        squares += square(matrix(owner, c) - matrix(rated[0], c));
      }
      total += squares / count(rated) - square(sum / count(rated));
      n_columns += squares > 0;
    }
  }
  return total > 0 ? std::sqrt(total / n_columns) : 0.25 * std::sqrt(problem.variance);
}

double prior_of(const Options& options) {
  return options.precision_prior.value_or(options.solver == Solver::admm ? 0 : kDefaultPrior);
}

bool leaves_nothing(const Problem& problem, const Options& options) {
  const Penalties& given = options.penalties;
  const bool has_precision =
      given.precision_fusion && (given.sparsity || problem.precision != Precision::full);
  return options.penalty == Penalty::l1 && given.user_fusion && given.item_fusion &&
         (!problem.learns_precision() || (has_precision && prior_of(options) == 0));
}

}  // namespace

double residual_variance(const Problem& problem, const std::vector<double>& residual, Offset n_free,
                         double otherwise) {
  const Index n = count(residual);
  if (n - n_free < 0.2 * n) return otherwise;
  return std::max(dot(residual.data(), residual.data(), n) / double(n - n_free), 1e-8 * problem.variance);
}

Pilot::Pilot(const Problem& problem, const Options& options, Execution& execution)
    : precision(problem.precision), brief(leaves_nothing(problem, options)), fused(problem.design.zeros()) {
  if (!problem.after_factors()) problem.shared.common_level->fit(fused, execution);
  std::vector<double> residual;
  const VarianceSplit moments = weigh_fusion(problem, execution, *this, residual);
  if (problem.after_factors() || brief) {
    light = fused;
  } else {
    MeanSolver solver(problem, fused, execution);
    if (moments.well_determined) correct_fusion(problem, moments, *this, solver);
    solver.descend(BlockMatrices(problem.data), defaults, kPilotTol, 0);
    light = solver.coefficients();
    residual = solver.residual();
    defaults.pooled_variance =
        residual_variance(problem, residual, solver.n_levels(), defaults.pooled_variance);
  }
  defaults.tau = kTauPerSd * coefficient_sd(problem, light);
  ceiling.tau = 32 * defaults.tau;  // Hardly any difference is larger, so TLP is then L1.
  if (precision == Precision::identity) return;

  const Buckets& raters = problem.data.items.ratings;
  squares.assign(problem.data.items.size, 0.0);
  execution.for_each(count(squares), 64, [&](Index item, int) {
    for (const Index* r = raters.begin(item); r != raters.end(item); ++r)
      squares[item] += square(residual[*r]);
  });

  // Omega is about 1 / s^2, and scales the loss against the penalties.
  for (Weights* weights : {&defaults, &ceiling}) {
    for (double* weight : {&weights->user_fusion, &weights->item_fusion}) {
      if (*weight < kFullyFused) *weight /= defaults.pooled_variance;
    }
  }
  if (problem.learns_precision() && !brief) weigh_precision(problem, execution, *this, residual);
}

bool Pilot::suits(const Problem& problem, const Options& options) const {
  return precision == problem.precision && (!brief || leaves_nothing(problem, options));
}

Weights Pilot::weights(const Options& options) const {
  const Penalties& given = options.penalties;
  Weights weights = defaults;
  weights.user_fusion = std::min(given.user_fusion.value_or(defaults.user_fusion), kFullyFused);
  weights.item_fusion = std::min(given.item_fusion.value_or(defaults.item_fusion), kFullyFused);
  // Past tau an entry is free, and a user with a few such entries drifts towards a singular matrix.
  const double caution = options.penalty == Penalty::tlp ? 4 : 1;
  weights.precision_fusion =
      std::min(given.precision_fusion.value_or(caution * defaults.precision_fusion), kFullyFused);
  weights.sparsity = std::min(given.sparsity.value_or(defaults.sparsity), kFullyFused);
  if (precision != Precision::full) weights.sparsity = kFullyFused;
  weights.tau = options.penalty == Penalty::tlp ? given.tau.value_or(defaults.tau) : kInfinity;
  weights.prior = prior_of(options);
  return weights;
}

}  // namespace fuserec
