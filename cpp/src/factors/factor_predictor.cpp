// With a response function, the expected rating is drawn towards the middle of the scale by the sharpness()
// of the latent value. The user and the item each bring their own factor, as against a typical partner, which
// keeps the mean a rising function of a dot product.
#include "factors/factor_predictor.h"

#include <cmath>

namespace fuserec {
namespace {

// Adds the row's offset, and its preferences over the interaction features of the other row.
void add_own_terms(const RowView& row, const FactorSide& other_side, const RowView& other, Index rank,
                   Latent& sum) {
  const float *means = row.mean + 1 + rank, *variances = row.variance + 1 + rank;
  float mean = 0, variance = 0;
#pragma omp simd reduction(+ : mean, variance)
  for (Index k = 0; k < count(other_side.interaction_features); ++k) {
    mean += means[k] * other.interaction_features[k];
    variance += variances[k] * square(other.interaction_features[k]);
  }
  sum.mean += row.mean[0] + mean;
  sum.variance += row.variance[0] + variance;
}

}  // namespace

FactorPredictor::FactorPredictor(const FactorModel& model, const Dataset& data, const Extension& extension,
                                 Execution& execution)
    : model_(model),
      data_(data),
      users_(model.users, data.users, extension.users),
      items_(model.items, data.items, extension.items) {
  if (extension.history_users.empty()) return;
  fold_in_users(extension, execution);
  fold_in_items(extension.history, execution);
}

Effect FactorPredictor::effect(Index k, Index user, Index item, const RowView& u,
                               const Index* context) const {
  const EffectTable& table = model_.effects[k];
  if (!table.by_user || !u.effects) return find_effect(table, data_, user, item, context);
  return find_cell((*u.effects)[k], cell_key(table, data_, 0, item, context));
}

Latent FactorPredictor::latent(Index user, Index item, const RowView& u, const RowView& v,
                               const Index* context) const {
  float taste = 0, posterior_variance = 0;
#pragma omp simd reduction(+ : taste, posterior_variance)
  for (Index t = 1; t <= model_.rank; ++t) {
    taste += u.mean[t] * v.mean[t];
    posterior_variance +=
        u.variance[t] * (square(v.mean[t]) + v.variance[t]) + v.variance[t] * square(u.mean[t]);
  }
  Latent sum{taste, posterior_variance, model_.noise * u.noise_scale * v.noise_scale};
  add_own_terms(u, model_.items, v, model_.rank, sum);
  add_own_terms(v, model_.users, u, model_.rank, sum);
  sum.mean += u.tail * v.tail;
  if (u.cold && v.cold) sum.mean -= model_.cold_overlap;
  for (Index k = 0; k < count(model_.effects); ++k) {
    const Effect found = effect(k, user, item, u, context);
    // The table of pairs, which comes first, holds the variance of their whole latent values.
    if (found.rated && model_.effects[k].column < 0) sum.variance = 0;
    sum.mean += found.mean;
    sum.variance += found.variance;
  }
  return sum;
}

double FactorPredictor::response(double score) const {
  return rating_mean(model_.scale, model_.scale.inflection + score);
}

double FactorPredictor::response(double latent_mean, const RowView& u, const RowView& v) const {
  return response((latent_mean - model_.scale.inflection) * sharpness(model_.scale, u.posterior_variance) *
                  sharpness(model_.scale, v.posterior_variance));
}

Moments FactorPredictor::predict(Index user, Index item, const Index* context) const {
  const RowView u = users_[user], v = items_[item];
  const Latent value = latent(user, item, u, v, context);
  return {response(value.mean, u, v), variance(value, u, v)};
}

double FactorPredictor::mean(Index user, Index item, const Index* context) const {
  const RowView u = users_[user], v = items_[item];
  return response(latent(user, item, u, v, context).mean, u, v);
}

double FactorPredictor::variance(Latent value, const RowView& u, const RowView& v) const {
  const Moments rating = rating_moments(model_.scale, value);
  if (model_.cold_gains.empty() || !(u.cold || v.cold)) return rating.variance;
  return rating.variance / gain_at(model_.scale, rating.mean) * model_.cold_gains[u.cold + 2 * v.cold - 1];
}

double FactorPredictor::user_noise_scale(Index user) const {
  const RowView row = users_[user];
  const double variance = model_.noise * row.noise_scale + row.posterior_variance;
  return model_.scale.unit * std::sqrt(model_.scale.variance_gain * variance);
}

double FactorPredictor::item_noise_scale(Index item) const {
  const RowView row = items_[item];
  return std::sqrt(row.noise_scale + std::min(row.posterior_variance / model_.noise, 1.0f));
}

// user: [a, u, beta, 1, x,     tail, cold]
// item: [1, v, y,    b, alpha, tail, -overlap if cold]
Index FactorPredictor::width() const {
  return model_.users.mean.cols + 3 + count(model_.users.interaction_features);
}

void FactorPredictor::user_vector(Index user, const Index* context, float* out) const {
  const RowView row = users_[user];
  float* rest = std::copy_n(row.mean, model_.users.mean.cols, out);
  *rest++ = 1;
  rest = std::copy_n(row.interaction_features, model_.users.interaction_features.size(), rest);
  *rest++ = row.tail;
  *rest++ = row.cold;
  out[0] -= model_.scale.inflection;
  for (Index k = 0; k < count(model_.effects); ++k) {
    if (!model_.effects[k].by_item) out[0] += effect(k, user, 0, row, context).mean;
  }
  std::transform(out, rest, out,
                 [factor = sharpness(model_.scale, row.posterior_variance)](float x) { return factor * x; });
}

void FactorPredictor::item_vector(Index item, const Index* context, float* out) const {
  const RowView row = items_[item];
  out[0] = 1;
  std::copy_n(row.interaction_features, model_.items.interaction_features.size(),
              std::copy_n(row.mean + 1, model_.rank, out + 1));
  float* offset = out + model_.users.mean.cols;
  *offset = row.mean[0];
  float* end = std::copy(row.mean + 1 + model_.rank, row.mean + model_.items.mean.cols, offset + 1);
  *end++ = row.tail;
  *end++ = row.cold ? -model_.cold_overlap : 0;
  for (const EffectTable& table : model_.effects) {
    if (table.by_item && !table.by_user) *offset += find_effect(table, data_, 0, item, context).mean;
  }
  std::transform(out, end, out,
                 [factor = sharpness(model_.scale, row.posterior_variance)](float x) { return factor * x; });
}

}  // namespace fuserec
