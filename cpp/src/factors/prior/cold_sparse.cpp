#include "factors/prior/cold_sparse.h"

#include <algorithm>

#include "factors/prior/regression.h"

namespace fuserec {
namespace {

constexpr int kSparseRounds = 8;
constexpr int kSparseIterations = 3;
constexpr float kHalfWeight = 0.1f;   // A row with this share of the mean degree counts half.
constexpr float kLeastNoise = 0.01f;  // As a share of the variance that the dense features leave.

// Weighted means over rows, for one output. The prediction is that of the other rows.
struct Agreement {
  double weight = 0, target = 0, prediction = 0, target_square = 0, prediction_square = 0, product = 0;

  void add(double w, double y, double y_variance, double p) {
    weight += w;
    target += w * y;
    prediction += w * p;
    target_square += w * (y * y + y_variance);
    prediction_square += w * p * p;
    product += w * y * p;
  }
  double covariance() const { return (product - target * prediction / weight) / weight; }
  double prediction_variance() const { return (prediction_square - square(prediction) / weight) / weight; }
  // The factor, from 0 to 1, that makes the predictions best.
  double trust() const { return std::clamp(covariance() / std::max(prediction_variance(), 1e-30), 0.0, 1.0); }
  double error() const {
    const double explained = trust() * (2 * covariance() - trust() * prediction_variance());
    return std::max(target_square / weight - explained, 1e-10);
  }
};

}  // namespace

Panel fit_cold_sparse(const Side& data, const std::vector<float>& share, FactorSide& side,
                      Execution& execution) {
  std::vector<Index> rows;
  for (const Index row : data.rated) {
    if (row_of(data.features.sparse, row).size > 0) rows.push_back(row);
  }
  if (rows.empty()) return {};
  const Index size = side.mean.cols;
  Panel constant(data.size, 1), target(data.size, size), slope = target, precision = target;
  Panel fitted = target, uncertainty = target;
  execution.for_each(count(rows), kRowsPerChunk, [&](Index k, int) {
    const Index row = rows[k];
    constant(row, 0) = 1;
    dense_cold_prior(side, data.features, row, target.row(row));
    for (Index t = 0; t < size; ++t) target(row, t) = side.mean(row, t) - target(row, t);
  });
  const std::vector<float> whole = side.cold_weights.rows > 0 ? side.cold_variance : side.unknown_variance;
  Regression regression(std::move(constant), {1}, whole, execution, &data);

  // A row with few ratings mostly repeats its prior, so it counts for less. Weights in proportion to the
  // degree, as for the dense features, would be no likelihood, and would mislead the learning of the
  // shrinkage.
  const float half_share = kHalfWeight / float(count(data.rated));
  const auto weight = [&](Index row) { return share[row] / (share[row] + half_share); };
  std::vector<float> noise = whole;
  std::vector<Agreement> agreement;
  const auto compare = [&] {
    execution.for_each(count(rows), kRowsPerChunk, [&](Index k, int) {
      const Index row = rows[k];
      for (Index t = 0; t < size; ++t) slope(row, t) = precision(row, t) * (target(row, t) - fitted(row, t));
    });
  };
  for (int round = 0; round < kSparseRounds; ++round) {
    if (round > 0) regression.learn_prior(whole);
    for (const Index row : rows) {
      for (Index t = 0; t < size; ++t) precision(row, t) = weight(row) / noise[t];
    }
    compare();
    regression.weigh(precision, execution);
    regression.improve(slope, precision, kSparseIterations, execution);
    execution.for_chunks(data.size, kRowsPerChunk, [&](Offset begin, Offset end, int) {
      regression.predict(Index(begin), Index(end), fitted.row(Index(begin)));
      regression.predict_variance(Index(begin), Index(end), uncertainty.row(Index(begin)));
    });
    compare();
    agreement.assign(size, {});
    std::vector<double> squares(size), freedom(size);
    for (const Index row : rows) {
      for (Index t = 0; t < size; ++t) {
        const float left_out = fitted(row, t) - uncertainty(row, t) * slope(row, t);
        agreement[t].add(share[row], target(row, t), side.variance(row, t), left_out);
        squares[t] += weight(row) * square(target(row, t) - fitted(row, t));
        freedom[t] += 1 / (1 + precision(row, t) * uncertainty(row, t));
      }
    }
    for (Index t = 0; t < size; ++t)
      noise[t] = std::max(float(squares[t] / freedom[t]), kLeastNoise * whole[t]);
  }

  side.cold_sparse_weights = Grid<float>(data.features.sparse.cols, size);
  side.cold_sparse_variance.resize(size);
  for (Index t = 0; t < size; ++t) side.cold_sparse_variance[t] = float(agreement[t].error());
  for (Index column = 0; column < side.cold_sparse_weights.rows; ++column) {
    for (Index t = 0; t < size; ++t) {
      side.cold_sparse_weights(column, t) = float(agreement[t].trust()) * regression.weights()(1 + column, t);
    }
  }
  Panel own_part(data.size, size);
  for (const Index row : rows) {
    for (Index t = 0; t < size; ++t)
      own_part(row, t) = float(agreement[t].trust()) * uncertainty(row, t) * slope(row, t);
  }
  return own_part;
}

}  // namespace fuserec
