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

// h among n of a user's ratings, of which `first` is the design's first row.
Panel leverages(const Panel& design, const Panel& covariance, Index first, const Index* ratings, Index n) {
  const Index size = covariance.rows();
  Panel transposed(size, n), gains(n, size), h(n, n);
  for (Index k = 0; k < n; ++k) {
    for (Index t = 0; t < size; ++t) transposed(t, k) = design(ratings[k] - first, t);
  }
  multiply_panel(Strided{transposed.row(0), 1, h.width()}, covariance.row(0), n, size, gains.width(), false,
                 gains.row(0));
  multiply_panel(Strided{gains.row(0), gains.width(), 1}, transposed.row(0), n, size, h.width(), false,
                 h.row(0));
  return h;
}

void write_correlations(const Panel& h, float* out) {
  std::vector<float> gain(h.rows());
  for (Index k = 0; k < h.rows(); ++k) gain[k] = 1 / std::sqrt(std::max(1 - h(k, k), kLeastFreedom));
  for (Index k = 0; k < h.rows(); ++k) {
    for (Index l = k + 1; l < h.rows(); ++l) *out++ = h(k, l) * gain[k] * gain[l];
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
      if (n > 1)
        write_correlations(leverages(design, covariance, first, &pairs.ratings[start], n),
                           &value[pairs.row_start[start]]);
    }
  });
  return value;
}

}  // namespace fuserec
