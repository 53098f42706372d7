#include "model/check_options.h"

#include <cmath>

#include "data/limits.h"
#include "data/ratings.h"
#include "linalg/dense.h"
#include "support/require.h"

namespace fuserec {
namespace {

void check_weight(const std::optional<double>& weight, const char* name) {
  require(!weight || *weight >= 0, name, " must be a number of at least 0, not ", weight.value_or(0));
}

void check_known_precision(const Options& options, const Dataset& data) {
  Matrix known = options.known_precision;
  check_shape(known, "the known precision");
  require(options.n_factors == 0, "a known precision describes the thesis's model, so it needs n_factors=0");
  require(known.rows == data.items.size && known.cols == known.rows, "the known precision must be ",
          data.items.size, " x ", data.items.size, ", one row per item, not ", known.rows, " x ", known.cols);
  for (Index a = 0; a < known.rows; ++a) {
    for (Index b = 0; b <= a; ++b) {
      require(std::abs(known(a, b) - known(b, a)) <= 1e-8 * std::abs(known(a, a) + known(b, b)),
              "the known precision must be finite and symmetric");
    }
  }
  require(std::isfinite(invert_positive_definite(known.values.data(), known.rows)),
          "the known precision must be positive definite");
}

}  // namespace

void check_options(const Options& options, const Dataset& data) {
  const int n_factors = options.n_factors.value_or(0);
  require(n_factors >= 0 && n_factors <= limits::kFactors, "n_factors must be from 0 to the limit of ",
          limits::kFactors, ", not ", n_factors);
  check_weight(options.penalties.user_fusion, "user_fusion");
  check_weight(options.penalties.item_fusion, "item_fusion");
  check_weight(options.penalties.precision_fusion, "precision_fusion");
  check_weight(options.penalties.sparsity, "sparsity");
  check_weight(options.precision_prior, "precision_prior");
  require(std::isfinite(options.precision_prior.value_or(0)), "precision_prior must be finite");
  require(options.penalties.tau.value_or(1) > 0, "tau must be positive, not ",
          options.penalties.tau.value_or(1));
  require(options.solver != Solver::admm || options.precision_prior.value_or(0) == 0,
          "solver admm solves the published objective, so it needs precision_prior=0");
  const Offset max_pairs = options.max_pairs.value_or(0);
  require(max_pairs >= 0 && max_pairs <= limits::kPairs, "max_pairs must be from 0 to the limit of ",
          limits::kPairs, ", not ", max_pairs);
  require(options.tol.value_or(0) >= 0, "tol must be at least 0, not ", options.tol.value_or(0));
  require(options.max_iter >= 1, "max_iter must be at least 1, not ", options.max_iter);
  require(options.lowest_rating.value_or(-kInfinity) < options.highest_rating.value_or(kInfinity),
          "rating_range must go from a lower number to a higher one");
  require(options.std_scale > 0 && options.std_scale < kInfinity, "std_scale must be positive and finite");
  if (options.precision == Precision::known) check_known_precision(options, data);
}

}  // namespace fuserec
