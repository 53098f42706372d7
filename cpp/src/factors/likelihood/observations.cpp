#include "factors/likelihood/observations.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

// As shares of the ratings' variance. A low first guess lets weak factors grow before they are judged.
constexpr float kFirstNoise = 0.4f;
constexpr float kLeastNoise = 1e-4f;
constexpr Index kRatingsPerChunk = 64 * RatingBatch::kCapacity;

}  // namespace

Observations::Observations(const Dataset& data, const Graph& graph, const FactorModel* warm,
                           FactorModel& model, Execution& execution)
    : data_(data), model_(model), execution_(execution), effects_(data, graph, warm, execution) {
  // Each of these takes a noticeable time on large data.
  const auto allocate = [&](auto& array, Index size, auto fill) {
    array.assign(size, fill);
    execution.poll();
  };
  allocate(edges, graph.n_edges(), Edge());
  allocate(cavities, graph.n_edges(), Cavity{0, 1 - kFirstNoise, 0});
  allocate(values_, data.size(), 0.0f);
  allocate(evidence_, data.size(), NoiseEvidence());
  model.scale = make_scale(data);
  model.noise = warm ? warm->noise : kFirstNoise;
  execution.for_each(data.size(), kRatingsPerChunk,
                     [&](Index r, int) { values_[r] = encode(model.scale, data.ratings.value[r]); });
}

Latent Observations::latent(Index r) const {
  const float noise = model_.noise * model_.users.noise_scale[data_.ratings.user[r]] *
                      model_.items.noise_scale[data_.ratings.item[r]];
  if (effects_.empty()) return {cavities[r].mean, cavities[r].variance, noise};
  return {effects_.beliefs.latent[r].mean, effects_.beliefs.latent[r].variance, noise};
}

void Observations::update(bool learn) {
  if (!effects_.empty()) effects_.receive(cavities);
  execution_.for_chunks(data_.size(), kRatingsPerChunk, [&](Offset begin, Offset end, int) {
    for (; begin < end; begin += RatingBatch::kCapacity)
      observe(Index(begin), Index(std::min(end, begin + RatingBatch::kCapacity)));
  });
  if (!effects_.empty()) effects_.send(cavities, learn, edges);
  if (learn) learn_noise();
}

void Observations::observe(Index begin, Index end) {
  RatingBatch batch;
  batch.size = end - begin;
  for (Index k = 0, r = begin; r < end; ++k, ++r) batch.set(k, values_[r], latent(r));
  linearize(model_.scale, batch);
  for (Index k = 0, r = begin; r < end; ++k, ++r) {
    evidence_[r] = {batch.squared_error[k], batch.information[k]};
    if (effects_.empty()) {
      edges[r].target = batch.target[k];
      edges[r].noise = batch.target_noise[k] + cavities[r].product_variance;
    } else {
      effects_.beliefs.observed[r] = {batch.target[k], batch.target_noise[k]};
    }
  }
}

// The common noise takes the overall excess. Users and items each go half of the way to what is left, as both
// answer to the same ratings.
void Observations::learn_noise() {
  const NoiseEvidence all =
      execution_.sum(data_.size(), kRatingsPerChunk, [&](Index r, int) { return evidence_[r]; });
  const float excess = (all.squared_error + 1) / (all.information + 1);
  model_.noise = std::max(model_.noise * std::clamp(excess, 0.5f, 2.0f), kLeastNoise);
  for (const auto& [side, scales] : {std::pair(&data_.users, &model_.users.noise_scale),
                                     std::pair(&data_.items, &model_.items.noise_scale)}) {
    const Buckets& ratings = side->ratings;
    float* scale = scales->data();
    execution_.for_each(side->size, 1 + Offset(kRatingsPerChunk) * side->size / data_.size(),
                        [&](Index row, int) {
                          NoiseEvidence own;
                          for (const Index* r = ratings.begin(row); r != ratings.end(row); ++r)
                            own += evidence_[*r];
                          own.squared_error /= excess;
                          scale[row] = std::sqrt(scale[row] * own.next_scale(scale[row]));
                        });
  }
}

void Observations::finish() {
  if (!effects_.empty()) effects_.receive(cavities);
  model_.effects = effects_.tables();
  model_.residual.resize(data_.size());
  model_.sd.resize(data_.size());
  execution_.for_each(data_.size(), kRatingsPerChunk, [&](Index r, int) {
    const Moments rating = rating_moments(model_.scale, latent(r));
    model_.residual[r] = float(without_outlier(model_.scale, data_.ratings.value[r]) - rating.mean);
    model_.sd[r] = float(std::sqrt(rating.variance));
  });
}

}  // namespace fuserec
