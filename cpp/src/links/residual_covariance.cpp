#include "links/residual_covariance.h"

#include <cmath>

#include "factors/likelihood/rating_scale.h"
#include "factors/prior/covariates.h"
#include "linalg/dense.h"
#include "linalg/panel.h"

namespace fuserec {
namespace {

constexpr float kLeastFreedom = 0.05f;  // 1 - h_aa

// A row x_a for each of the user's ratings.
Panel weighted_design(const FactorModel& model, const Dataset& data, Index user) {
  const FactorSide &users = model.users, &items = model.items;
  const Index first = data.users.ratings.start[user], n = data.users.ratings.size(user);
  std::vector<float> squares(items.mean.cols);
  write_design(users, model.rank, users.mean.row(user), features_of(data.users.features, users, user),
               squares.data());
  for (float& value : squares) value *= value;

  Panel design(n, users.mean.cols);
  for (Index k = 0, r = first; k < n; ++k, ++r) {
    const Index item = data.ratings.item[r];
    const float* variance = items.variance.row(item);
    const float posterior_variance = dot(variance, squares.data(), items.mean.cols);
    float* x = design.row(k);
    const float slope = slope_at(model.scale, encode(model.scale, data.ratings.value[r] - model.residual[r]));
    const float noise = model.noise * users.noise_scale[user] * items.noise_scale[item] / slope;
    write_design(items, model.rank, items.mean.row(item), features_of(data.items.features, items, item), x);
    const float weight = 1 / std::sqrt(noise + posterior_variance);
    for (Index t = 0; t < design.width(); ++t) x[t] *= weight;
  }
  return design;
}

// C; zero if rounding has spoilt it.
Panel posterior_covariance(const Panel& design, const std::vector<float>& prior_variance) {
  const Index size = count(prior_variance), width = design.width();
  Panel panel(size, size);
  multiply_panel(Strided{design.row(0), 1, width}, design.row(0), size, design.rows(), width, false,
                 panel.row(0));
  Matrix matrix(size, size);
  for (Index s = 0; s < size; ++s) {
    std::copy_n(panel.row(s), size, matrix.row(s));
    matrix(s, s) += 1 / double(prior_variance[s]);
  }
  if (!std::isfinite(invert_positive_definite(matrix.row(0), size))) return Panel(size, size);
  for (Index s = 0; s < size; ++s) std::copy_n(matrix.row(s), size, panel.row(s));
  return panel;
}

// The correlations of each of the first `n_leading` of a user's n ratings with those after it. `first` is the
// rating of the design's first row.
void write_correlations(const Panel& design, const Panel& covariance, Index first, const Index* ratings,
                        Index n, Index n_leading, float* out) {
  const Index size = covariance.rows();
  Panel transposed(size, n), gains(size, n), h(n_leading, n);
  for (Index k = 0; k < n; ++k) {
    for (Index t = 0; t < size; ++t) transposed(t, k) = design(ratings[k] - first, t);
  }
  multiply_panel(Strided{covariance.row(0), covariance.width(), 1}, transposed.row(0), size, size, h.width(),
                 false, gains.row(0));
  multiply_panel(Strided{gains.row(0), 1, h.width()}, transposed.row(0), n_leading, size, h.width(), false,
                 h.row(0));
  std::vector<float> leverage(n), gain(n);
  for (Index t = 0; t < size; ++t) {
    for (Index k = 0; k < n; ++k) leverage[k] += gains(t, k) * transposed(t, k);
  }
  for (Index k = 0; k < n; ++k) gain[k] = 1 / std::sqrt(std::max(1 - leverage[k], kLeastFreedom));
  for (Index k = 0; k < n_leading; ++k) {
    for (Index l = k + 1; l < n; ++l) *out++ = h(k, l) * gain[k] * gain[l];
  }
}

}  // namespace

Buffer<float> implied_correlations(const FactorModel& model, const Dataset& data, const CandidatePairs& pairs,
                                   Execution& execution) {
  Buffer<float> value(pairs.size());
  const auto block_at = [&](Index rating) {
    return Index(std::lower_bound(data.block_start.begin(), data.block_start.end(), rating) -
                 data.block_start.begin());
  };
  execution.for_each(data.users.size, 16, [&](Index user, int) {
    const Index first = data.users.ratings.start[user];
    const Index begin = block_at(first), end = block_at(data.users.ratings.start[user + 1]);
    if (pairs.row_start[pairs.block_start[begin]] == pairs.row_start[pairs.block_start[end]]) return;
    const Panel design = weighted_design(model, data, user);
    const Panel covariance = posterior_covariance(design, model.users.prior_variance);
    for (Index block = begin; block < end; ++block) {
      const Index start = pairs.block_start[block], n = pairs.block_start[block + 1] - start;
      const Offset* rows = &pairs.row_start[start];
      const Index n_leading = Index(std::lower_bound(rows, rows + n, rows[n]) - rows);
      if (n_leading > 0)
        write_correlations(design, covariance, first, &pairs.ratings[start], n, n_leading, &value[*rows]);
    }
  });
  return value;
}

}  // namespace fuserec
