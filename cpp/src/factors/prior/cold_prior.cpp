#include "factors/prior/cold_prior.h"

#include <algorithm>
#include <cmath>

#include "factors/prior/cold_sparse.h"
#include "factors/prior/regression.h"
#include "linalg/dense.h"

namespace fuserec {
namespace {

constexpr int kRounds = 4;
constexpr int kIterations = 4;
constexpr double kShiftNoise = 0.05;  // The variance of what the shift leaves, for a partner of mean degree.

// The weighted mean square of the rows' vectors around center(row), their uncertainty included.
template <class Centre>
std::vector<float> scatter_around(const Side& data, const FactorSide& side, const std::vector<float>& share,
                                  Centre centre) {
  std::vector<double> total(side.mean.cols);
  for (const Index row : data.rated) {
    const float* expected = centre(row);
    for (Index t = 0; t < side.mean.cols; ++t) {
      total[t] += share[row] * (square(side.mean(row, t) - expected[t]) + side.variance(row, t) + 1e-10f);
    }
  }
  return {total.begin(), total.end()};
}

void regress_on_features(const Side& data, const std::vector<float>& share, FactorSide& side,
                         Execution& execution) {
  const Index size = side.mean.cols, n_covariates = 1 + count(side.feature_gain);
  Panel covariates(data.size, n_covariates);
  execution.for_each(count(data.rated), kRowsPerChunk, [&](Index k, int) {
    write_cold_covariates(side, features_of(data.features, side, data.rated[k]),
                          covariates.row(data.rated[k]));
  });
  Regression regression(std::move(covariates), {1, n_covariates}, side.unknown_variance, execution);
  const float effective_rows = 1 / dot(share.data(), share.data(), data.size);
  Panel fitted(data.size, size), slope = fitted, precision = fitted;
  side.cold_variance = side.unknown_variance;
  for (int round = 0; round < kRounds; ++round) {
    execution.for_each(data.size, kRowsPerChunk, [&](Index row, int) {
      for (Index t = 0; t < size; ++t) {
        precision(row, t) = effective_rows * share[row] / side.cold_variance[t];
        slope(row, t) = precision(row, t) * (side.mean(row, t) - fitted(row, t));
      }
    });
    regression.weigh(precision, execution);
    regression.improve(slope, precision, kIterations, execution);
    regression.learn_prior(side.unknown_variance);
    fitted = product(regression.covariates(), regression.weights(), execution);
    side.cold_variance = scatter_around(data, side, share, [&](Index row) { return fitted.row(row); });
  }
  side.cold_weights = regression.weights().to_grid(size);
}

void fit_shift(const Side& data, Partners partners, const Panel& own_part, FactorSide& side,
               Execution& execution) {
  const Index size = side.mean.cols, width = partners.design.width();
  Panel excess(data.size, width);
  execution.for_each(data.size, kRowsPerChunk, [&](Index row, int) {
    cold_prior(side, data.features, row, excess.row(row));
    std::transform(side.mean.row(row), side.mean.row(row) + size, excess.row(row), excess.row(row),
                   std::minus<>());
    for (Index t = 0; t < size && own_part.rows() > 0; ++t) excess(row, t) += own_part(row, t);
  });
  // The normal equations, with their right side in the last column.
  const std::vector<float> ones(data.size, 1);
  const Panel sums =
      transposed_product(partners.design, size, width, execution, [&](Index begin, Index end, float* out) {
        for (Index row = begin; row < end; ++row, out += width) {
          const float *x = partners.design.row(row), degree = float(partners.adjacency.degree(row));
          add_rows(excess, partners.adjacency.others(row), partners.adjacency.degree(row), ones.data(), out);
          const float total = dot(out, x, size);
          for (Index t = 0; t < size; ++t) out[t] = degree * x[t];
          out[width - 1] = total;
        }
      });
  Index n_partners = 0;
  for (Index row = 0; row < partners.adjacency.rows(); ++row)
    n_partners += partners.adjacency.degree(row) > 0;
  const double n_edges = sums(0, 0);
  Matrix system(size, size);
  for (Index t = 0; t < size; ++t) {
    std::copy_n(sums.row(t), size, system.row(t));
    system(t, t) += 1e-4 * system(t, t) + kShiftNoise * n_edges / n_partners / side.unknown_variance[t];
  }
  side.cold_shift.assign(size, 0);
  if (std::isnan(invert_positive_definite(system.row(0), size))) return;
  for (Index t = 0; t < size; ++t) {
    for (Index k = 0; k < size; ++k) side.cold_shift[t] += float(system(t, k) * sums(k, width - 1));
  }
}

}  // namespace

void fit_cold_prior(const Side& data, Partners partners, FactorSide& side, Execution& execution) {
  const double n_edges = std::accumulate(side.degree.begin(), side.degree.end(), 0.0);
  std::vector<float> share(data.size);
  std::vector<double> mean(side.mean.cols);
  for (const Index row : data.rated) {
    share[row] = float(side.degree[row] / n_edges);
    for (Index t = 0; t < side.mean.cols; ++t) mean[t] += share[row] * side.mean(row, t);
  }
  side.unknown_mean.assign(mean.begin(), mean.end());
  side.unknown_variance = scatter_around(data, side, share, [&](Index) { return side.unknown_mean.data(); });
  if (!side.feature_gain.empty()) regress_on_features(data, share, side, execution);
  const Panel own_part = fit_cold_sparse(data, share, side, execution);
  fit_shift(data, partners, own_part, side, execution);

  execution.for_each(data.size, kRowsPerChunk, [&](Index row, int) {
    if (side.degree[row] > 0) return;
    const std::vector<float>& variance = cold_prior(side, data.features, row, side.mean.row(row));
    std::copy(variance.begin(), variance.end(), side.variance.row(row));
  });
}

}  // namespace fuserec
