#include "factors/prior/row_prior.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr int kIterationsPerSweep = 1;  // Of conjugate gradients per sweep.
constexpr int kResumeIterations = 10;
constexpr float kVarianceStrength = 2;  // The first guess at a variance is worth this many rows.
constexpr float kScaleStrength = 80;    // The first guess at a row's scale is worth this many entries.
// A factor's variance also acts as noise. At full weight, flaws in the model of the noise would prune real
// factors.
constexpr float kAsNoiseWeight = 0.15f;

Regression make_regression(const Side& data, const FactorSide& side, const Grid<float>& embedding,
                           const std::vector<float>& variance, const Shards& shards, Execution& execution) {
  const Index features_end = 1 + count(side.feature_gain), end = features_end + count(side.history_gain);
  Panel covariates(data.size, end);
  execution.for_each(count(data.rated), kRowsPerChunk, [&](Index k, int) {
    const Index row = data.rated[k];
    write_covariates(side, features_of(data.features, side, row), side.degree[row], embedding.row(row),
                     covariates.row(row));
  });
  return Regression(std::move(covariates), {1, features_end, features_end + 1, end}, variance, execution,
                    &data, shards);
}

}  // namespace

RowPrior::RowPrior(const Side& data, const FactorSide& side, const Grid<float>& embedding,
                   std::vector<float> first_variance, const Shards& shards, Execution& execution)
    : data_(data),
      degree_(side.degree),
      shards_(shards),
      execution_(execution),
      first_variance_(std::move(first_variance)),
      shared_variance_(first_variance_),
      determined_(first_variance_.size()),
      row_scale_(data.size, 1),
      regression_(make_regression(data, side, embedding, first_variance_, shards, execution)) {
  for (Panel* panel : {&mean, &variance, &fitted_, &slope_, &precision_, &curvature_}) {
    *panel = Panel(data.size, count(first_variance_));
    execution.poll();
  }
  predict();
}

void RowPrior::resume(const FactorSide& warm) {
  shared_variance_ = warm.prior_variance;
  execution_.for_each(data_.size, kRowsPerChunk, [&](Index row, int) {
    for (Index t = 0; warm.degree[row] > 0 && t < count(shared_variance_); ++t) {
      curvature_(row, t) = 1 / shared_variance_[t];
      slope_(row, t) = curvature_(row, t) * warm.mean(row, t);
    }
  });
  regression_.improve(slope_, curvature_, kResumeIterations, execution_);
  predict();
}

void RowPrior::learn(const Panel& posterior_mean, const Panel& posterior_variance,
                     const std::vector<NoiseGradient>& as_noise) {
  Grid<float> parts((data_.size + kRowsPerChunk - 1) / kRowsPerChunk, kTotals * mean.width());
  execution_.for_chunks(data_.size, kRowsPerChunk, [&](Offset begin, Offset end, int) {
    std::vector<float> totals(parts.cols);
    for (Index row = Index(begin); row < end; ++row) {
      if (degree_[row] == 0) continue;
      add_row(row, posterior_mean.row(row), posterior_variance.row(row), !as_noise.empty(), totals.data());
    }
    std::copy(totals.begin(), totals.end(), parts.row(Index(begin / kRowsPerChunk)));
  });
  regression_.weigh(precision_, execution_);
  regression_.improve(slope_, curvature_, kIterationsPerSweep, execution_);
  if (!as_noise.empty()) learn_variances(parts, as_noise);
  predict();
}

// The entries are regressed side by side, though a row with few ratings ties them together: all of them would
// step in to explain the same rating. Overstating the curvature by up to their number prevents that. It never
// needs to pass 1 / variance, that of a row which is known exactly.
void RowPrior::add_row(Index row, const float* w, const float* c, bool with_scale, float* totals) {
  const Index size = count(shared_variance_), width = mean.width();
  const float *m = mean.row(row), *s = variance.row(row), *p = fitted_.row(row),
              *shared = shared_variance_.data();
  float *slope = slope_.row(row), *precision = precision_.row(row), *curvature = curvature_.row(row);
  const float scale = row_scale_[row], overlap = float(size);
  float squares = 0, determined = 0;
#pragma omp simd reduction(+ : squares, determined)
  for (Index t = 0; t < size; ++t) {
    const float own = shared[t] * scale, inverse = 1 / s[t];
    const float g = (w[t] - m[t]) * inverse, h = (s[t] - c[t]) * inverse * inverse;
    const float inflation = 1 / (c[t] * inverse + h * own);  // 1 / (1 - h V)
    slope[t] = (g - h * (p[t] - m[t])) * inflation;
    precision[t] = h * inflation;
    curvature[t] = overlap * precision[t] / (1 + (overlap - 1) * precision[t] * own);
    totals[kSquares * width + t] += own * g * g * shared[t];
    totals[kDetermined * width + t] += own * h;
    totals[kExplained * width + t] += p[t] * p[t];
    squares += own * g * g * scale;
    determined += own * h;
  }
  if (with_scale) row_scale_[row] = (squares + kScaleStrength) / (determined + kScaleStrength);
}

void RowPrior::learn_variances(const Grid<float>& parts, const std::vector<NoiseGradient>& as_noise) {
  std::vector<float> totals(parts.cols), whole_variance;
  for (Index part = 0; part < parts.rows; ++part) {
    std::transform(totals.begin(), totals.end(), parts.row(part), totals.begin(), std::plus<>());
  }
  shards_.add(totals.data(), count(totals));
  const float n_rows = float(shards_.total(double(data_.rated.size())));
  for (Index t = 0; t < count(shared_variance_); ++t) {
    const auto total = [&](Total which) { return totals[which * mean.width() + t]; };
    const float old = shared_variance_[t], weight = kAsNoiseWeight * old;
    const float squares =
        total(kSquares) + weight * old * as_noise[t].slope_square + kVarianceStrength * first_variance_[t];
    const float determined = total(kDetermined) + weight * as_noise[t].curvature + kVarianceStrength;
    determined_[t] = total(kDetermined) / n_rows;
    shared_variance_[t] = squares / determined;
    whole_variance.push_back(shared_variance_[t] + total(kExplained) / n_rows);
  }
  regression_.learn_prior(whole_variance);
}

void RowPrior::predict() {
  const Index size = count(shared_variance_);
  execution_.for_chunks(data_.size, kRowsPerChunk, [&](Offset first, Offset last, int) {
    const Index begin = Index(first), end = Index(last);
    Panel prediction(end - begin, size);
    regression_.predict(begin, end, prediction.row(0));
    regression_.predict_variance(begin, end, variance.row(begin));
    for (Index row = begin; row < end; ++row) {
      float *m = mean.row(row), *s = variance.row(row), *p = fitted_.row(row);
      const float *next = prediction.row(row - begin), *slope = slope_.row(row),
                  *precision = precision_.row(row);
      const float *shared = shared_variance_.data(), scale = row_scale_[row];
#pragma omp simd
      for (Index t = 0; t < size; ++t) {
        // The weights' variances are taken one at a time, so their sum can claim a leverage above 1.
        const float leverage = s[t] * precision[t], fitted_variance = s[t] / (leverage > 1 ? leverage : 1);
        const float own_influence = fitted_variance * (slope[t] - precision[t] * (next[t] - p[t]));
        m[t] = next[t] - (p[t] - m[t] + own_influence) / 2;  // Damped: see factors/inference/damping.h.
        p[t] = next[t];
        s[t] = shared[t] * scale + fitted_variance;
      }
    }
  });
}

void RowPrior::store(FactorSide& side) const {
  side.weights = regression_.dense_weights();
  side.sparse_weights = regression_.sparse_weights();
  side.prior_variance = shared_variance_;
}

}  // namespace fuserec
