#include "factors/likelihood/observations.h"

#include <algorithm>
#include <cmath>

#include "factors/inference/damping.h"

namespace fuserec {
namespace {

// As shares of the ratings' variance. A low first guess lets weak factors grow before they are judged.
constexpr float kFirstNoise = 0.4f;
constexpr float kLeastNoise = 1e-4f;
constexpr Index kBatchesPerChunk = 64;
constexpr Index kRatingsPerChunk = kBatchesPerChunk * RatingBatch::kCapacity;

}  // namespace

Observations::Observations(const Dataset& data, const Graph& graph, const RatingScale& scale,
                           const FactorModel* warm, Execution& execution)
    : data_(data),
      scale_(scale),
      execution_(execution),
      effects_(data, graph, warm, execution),
      noise_(warm ? warm->noise : kFirstNoise),
      user_scale_(warm ? warm->users.noise_scale : std::vector<float>(data.users.size, 1)),
      item_scale_(warm ? warm->items.noise_scale : std::vector<float>(data.items.size, 1)) {
  // Each of these takes a noticeable time on large data.
  const auto allocate = [&](auto& array, Index size, auto fill) {
    array.assign(size, fill);
    execution.poll();
  };
  allocate(edges, graph.n_edges(), Edge());
  allocate(cavities, graph.n_edges(), Cavity{0, 1 - kFirstNoise, 0});
  allocate(values_, data.size(), 0.0f);
  allocate(evidence_, data.size(), NoiseEvidence());
  execution.for_each(data.size(), kRatingsPerChunk,
                     [&](Index r, int) { values_[r] = encode(scale, data.ratings.value[r]); });
}

Latent Observations::latent(Index r) const {
  const float noise = noise_ * user_scale_[data_.ratings.user[r]] * item_scale_[data_.ratings.item[r]];
  if (effects_.empty()) return {cavities[r].mean, cavities[r].variance, noise};
  return {effects_.beliefs.latent[r].mean, effects_.beliefs.latent[r].variance, noise};
}

LeaveOneOutScore Observations::observe() {
  if (!effects_.empty()) effects_.receive(cavities);
  residual_.resize(data_.size());
  sd_.resize(data_.size());
  constexpr Index kBatch = RatingBatch::kCapacity;
  const LeaveOneOutScore score =
      execution_.sum((data_.size() + kBatch - 1) / kBatch, kBatchesPerChunk, [&](Index batch, int) {
        return observe(batch * kBatch, std::min(data_.size(), (batch + 1) * kBatch));
      });
  site_step_ = kSiteStep;
  return score;
}

LeaveOneOutScore Observations::observe(Index begin, Index end) {
  RatingBatch batch;
  batch.size = end - begin;
  for (Index k = 0, r = begin; r < end; ++k, ++r) batch.set(k, values_[r], latent(r));
  const LeaveOneOutScore score = linearize(scale_, batch);
  const float unit = float(scale_.unit);
  for (Index k = 0, r = begin; r < end; ++k, ++r) {
    evidence_[r] = {batch.squared_error[k], batch.noise_share[k]};
    residual_[r] = unit * batch.residual[k];
    sd_[r] = unit * batch.sd[k];
    if (effects_.empty()) {
      const Gaussian site =
          damped_site({edges[r].target, edges[r].noise},
                      {batch.target[k], batch.target_noise[k] + cavities[r].product_variance}, site_step_);
      edges[r].target = site.mean;
      edges[r].noise = site.variance;
    } else {
      Gaussian& site = effects_.beliefs.observed[r];
      site = damped_site(site, {batch.target[k], batch.target_noise[k]}, site_step_);
    }
  }
  return score;
}

void Observations::store(FactorModel& model) {
  model.noise = noise_;
  model.users.noise_scale = user_scale_;
  model.items.noise_scale = item_scale_;
  model.effects = effects_.tables();
  model.residual.swap(residual_);
  model.sd.swap(sd_);
}

void Observations::send(bool learn) {
  if (learn) {
    const float growth = learn_noise();
    execution_.for_each(data_.size(), kRatingsPerChunk, [&](Index r, int) {
      (effects_.empty() ? edges[r].noise : effects_.beliefs.observed[r].variance) *= growth;
    });
  }
  if (!effects_.empty()) effects_.send(cavities, learn, edges);
}

// The common noise takes the overall excess of the squared errors, and the users' and items' scales take what
// is left. Returns the factor by which the common noise grew.
float Observations::learn_noise() {
  const NoiseEvidence all = execution_.sum(data_.size(), kRatingsPerChunk, [&](Index r, int) {
    // A scale at its floor can fall no further, and its ratings would drag the common noise down instead.
    const float scale = std::min(user_scale_[data_.ratings.user[r]], item_scale_[data_.ratings.item[r]]);
    return scale > 1.5f * kLeastNoiseScale ? evidence_[r] : NoiseEvidence();
  });
  const float excess = (all.squared_error + 1) / (all.noise_share + 1), before = noise_;
  noise_ = std::max(damped_variance(noise_, excess * noise_), kLeastNoise);
  for (const auto& [side, scales] :
       {std::pair(&data_.users, &user_scale_), std::pair(&data_.items, &item_scale_)}) {
    const Buckets& ratings = side->ratings;
    float* scale = scales->data();
    const Offset grain = 1 + Offset(kRatingsPerChunk) * side->size / data_.size();
    execution_.for_each(side->size, grain, [&](Index row, int) {
      NoiseEvidence own;
      for (const Index* r = ratings.begin(row); r != ratings.end(row); ++r) own += evidence_[*r];
      own.squared_error /= excess;
      scale[row] = damped_variance(scale[row], own.next_scale(scale[row]));
    });
  }
  return noise_ / before;
}

}  // namespace fuserec
