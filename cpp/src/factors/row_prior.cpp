#include "factors/row_prior.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr int kIterations = 2;
constexpr int kResumeIterations = 10;
constexpr float kOverlap = 20;
constexpr float kVarianceStrength = 1;  // The number of rows that the first variance is worth.
constexpr float kLargestChange = 1.5f;  // Of a variance in one step.
constexpr float kLeverage = 0;
constexpr float kFollow = 1;
constexpr float kRowStrength = 1e6;
constexpr Index kRowsPerChunk = 256;

Regression make_regression(const Side& data, const FactorSide& side, const std::vector<float>& variance,
                           Execution& execution) {
  const Index features_end = 1 + count(side.feature_gain), end = features_end + count(side.history_gain);
  Panel covariates(data.size, end);
  execution.for_each(count(data.rated), kRowsPerChunk, [&](Index k, int) {
    const Index row = data.rated[k];
    write_covariates(side, features_of(data.features, side, row), side.degree[row], side.embedding.row(row),
                     covariates.row(row));
  });
  return Regression(std::move(covariates), {1, features_end, features_end + 1, end}, variance, execution);
}

}  // namespace

RowPrior::RowPrior(const Side& data, const FactorSide& side, std::vector<float> first_variance,
                   Execution& execution)
    : data_(data),
      execution_(execution),
      first_variance_(std::move(first_variance)),
      shared_variance_(first_variance_),
      row_scale_(data.size, 1),
      regression_(make_regression(data, side, first_variance_, execution)) {
  for (Panel* panel : {&mean, &variance, &step, &fitted_, &precision_, &curvature_}) {
    *panel = Panel(data.size, regression_.weights().width());
    execution.poll();
  }
  predict();
}

void RowPrior::resume(const FactorSide& warm) {
  shared_variance_ = warm.prior_variance;
  execution_.for_each(data_.size, kRowsPerChunk, [&](Index row, int) {
    for (Index t = 0; warm.degree[row] > 0 && t < count(shared_variance_); ++t) {
      precision_(row, t) = 1 / shared_variance_[t];
      step(row, t) = precision_(row, t) * warm.mean(row, t);
    }
  });
  regression_.improve(step, precision_, kResumeIterations, execution_);
  predict();
}

void RowPrior::learn(const Panel& posterior_variance, bool with_variances, Panel& posterior_mean) {
  const Index size = count(shared_variance_);
  Grid<float> parts(2 * ((data_.size + kRowsPerChunk - 1) / kRowsPerChunk), size);
  execution_.for_each(data_.size, kRowsPerChunk, [&](Index row, int) {
    if (data_.ratings.size(row) == 0) return;
    float *squares = parts.row(2 * (row / kRowsPerChunk)), *determined = squares + size;
    float *slope = step.row(row), *precision = precision_.row(row), *curvature = curvature_.row(row);
    const float *m = mean.row(row), *s = variance.row(row), *c = posterior_variance.row(row),
                *p = fitted_.row(row);
    const float* shared = shared_variance_.data();
    float row_squares = 0, row_determined = 0;
    const float scale = row_scale_[row];
#pragma omp simd reduction(+ : row_squares, row_determined)
    for (Index t = 0; t < size; ++t) {
      const float own = shared[t] * scale;
      const float inverse = 1 / s[t], g = slope[t] * inverse, h = (1 - c[t] * inverse) * inverse;
      const float inflation = 1 / (c[t] * inverse + h * own);  // 1 / (1 - h V)
      slope[t] = (g - h * (p[t] - m[t])) * inflation;
      precision[t] = h * inflation;
      curvature[t] = kOverlap * precision[t] / (1 + (kOverlap - 1) * precision[t] * own);
      squares[t] += own * g * g * shared[t];
      determined[t] += own * h;
      row_squares += own * g * g * scale;
      row_determined += own * h;
    }
    if (with_variances) row_scale_[row] = (row_squares + kRowStrength) / (row_determined + kRowStrength);
  });
  regression_.weigh(precision_, execution_);
  regression_.improve(step, curvature_, kIterations, execution_);
  if (with_variances) {
    std::vector<float> sums[2] = {std::vector<float>(size), std::vector<float>(size)};
    for (Index part = 0; part < parts.rows; ++part) {
      for (Index t = 0; t < size; ++t) sums[part % 2][t] += parts(part, t);
    }
    learn_variances(sums[0], sums[1]);
    regression_.learn_prior(first_variance_);
  }
  predict(&posterior_variance, &posterior_mean);
}

// MacKay's rule.
void RowPrior::learn_variances(const std::vector<float>& squares, const std::vector<float>& determined) {
  for (Index t = 0; t < count(shared_variance_); ++t) {
    const float wanted =
        (squares[t] + kVarianceStrength * first_variance_[t]) / (determined[t] + kVarianceStrength);
    shared_variance_[t] =
        std::clamp(wanted, shared_variance_[t] / kLargestChange, shared_variance_[t] * kLargestChange);
  }
}

// On entry `step` holds the slope at `fitted_`.
void RowPrior::predict(const Panel* posterior_variance, Panel* posterior_mean) {
  const Index size = count(shared_variance_);
  execution_.for_chunks(data_.size, kRowsPerChunk, [&](Offset first, Offset last, int) {
    const Index begin = Index(first), end = Index(last);
    Panel prediction(end - begin, mean.width()), prediction_variance = prediction;
    regression_.predict(begin, end, prediction.row(0));
    regression_.predict_variance(begin, end, prediction_variance.row(0));
    for (Index row = begin; row < end; ++row) {
      float *m = mean.row(row), *s = variance.row(row), *p = fitted_.row(row);
      float* next = prediction.row(row - begin);
      const float *slope = step.row(row), *precision = precision_.row(row), *shared = shared_variance_.data();
      const float* v = prediction_variance.row(row - begin);
      const float scale = row_scale_[row];
#pragma omp simd
      for (Index t = 0; t < size; ++t) {
        const float leverage = v[t] * precision[t];
        const float doubt = kLeverage * v[t] / (leverage > 1 ? leverage : 1);
        const float moved = next[t] - p[t];
        p[t] = next[t];
        m[t] = next[t] - doubt * (slope[t] - precision[t] * moved);
        s[t] = shared[t] * scale + doubt;
        next[t] = kFollow * moved * (1 - precision[t] * shared[t] * scale);
      }
      if (posterior_mean)
        for (Index t = 0; t < size; ++t) (*posterior_mean)(row, t) += next[t];
    }
  });
  (void)posterior_variance;
}

void RowPrior::store(FactorSide& side) const {
  side.weights = regression_.weights().to_grid(count(shared_variance_));
  side.prior_variance = shared_variance_;
}

}  // namespace fuserec
