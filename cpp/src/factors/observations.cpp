#include "factors/observations.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr float kFirstNoise = 0.6f;
constexpr float kLeastNoise = 1e-4f;
constexpr float kNoiseStrength = 1;
constexpr float kUserStrength = kUserNoiseStrength;
constexpr float kItemStrength = kItemNoiseStrength;
constexpr Index kRatingsPerChunk = 8192;

}  // namespace

Observations::Observations(const Dataset& data, const Graph& graph, const FactorModel* warm,
                           FactorModel& model, Execution& execution)
    : edges(graph.n_edges()),
      cavities(graph.n_edges(), {0, 1 - kFirstNoise, 0}),
      data_(data),
      model_(model),
      execution_(execution),
      effects_(data, graph, warm, execution),
      codes_(data.size()),
      evidence_(data.size()) {
  model.scale = make_scale(data);
  model.noise = kFirstNoise;
  if (warm && warm->scale.cuts.size() == model.scale.cuts.size()) {
    model.scale.cuts = warm->scale.cuts;
    model.noise = warm->noise;
  }
  execution.for_each(data.size(), kRatingsPerChunk,
                     [&](Index r, int) { codes_[r] = encode(model.scale, data.ratings.value[r]); });
}

Gaussian Observations::latent(Index rating) const {
  return effects_.empty() ? Gaussian{cavities[rating].mean, cavities[rating].variance}
                          : effects_.latent[rating];
}

float Observations::noise(Index rating) const {
  return model_.noise * model_.users.noise_scale[data_.ratings.user[rating]] *
         model_.items.noise_scale[data_.ratings.item[rating]];
}

void Observations::update(bool learn) {
  if (!effects_.empty()) effects_.receive(cavities);
  std::vector<CutSlopes> parts((data_.size() + kRatingsPerChunk - 1) / kRatingsPerChunk);
  execution_.for_chunks(data_.size(), kRatingsPerChunk, [&](Offset begin, Offset end, int) {
    CutSlopes slopes;
    for (Offset first = begin; first < end; first += RatingBatch::kCapacity) {
      match(Index(first), Index(std::min(end, first + RatingBatch::kCapacity)), slopes);
    }
    parts[begin / kRatingsPerChunk] = slopes;
  });
  if (!effects_.empty()) effects_.send(cavities, learn, edges);
  if (!learn) return;
  learn_noise();
  CutSlopes total;
  for (const CutSlopes& part : parts) {
    for (Index k = 0; k <= kMostLevels; ++k) {
      total.slope[k] += part.slope[k];
      total.curvature[k] += part.curvature[k];
    }
  }
  move_cuts(model_.scale, total);
}

void Observations::match(Index begin, Index end, CutSlopes& slopes) {
  RatingBatch batch;
  batch.size = end - begin;
  for (Index k = 0, r = begin; r < end; ++k, ++r) {
    const Gaussian cavity = latent(r);
    batch.code[k] = codes_[r];
    batch.mean[k] = cavity.mean;
    batch.variance[k] = cavity.variance;
    batch.noise[k] = noise(r);
  }
  match_moments(model_.scale, batch, slopes);
  for (Index k = 0, r = begin; r < end; ++k, ++r) {
    evidence_[r] = {batch.surprise[k], batch.expected[k]};
    if (effects_.empty()) {
      edges[r].target = batch.target[k];
      edges[r].noise = batch.target_noise[k] + cavities[r].product_variance;
    } else {
      effects_.observed[r] = {batch.target[k], batch.target_noise[k]};
    }
  }
}

// Each of the three factors of the noise takes what the one before it leaves unexplained.
void Observations::learn_noise() {
  const NoiseEvidence all =
      execution_.sum(data_.size(), kRatingsPerChunk, [&](Index r, int) { return evidence_[r]; });
  const float change = std::clamp(all.next_scale(1, kNoiseStrength), 0.5f, 2.0f);
  model_.noise = std::max(model_.noise * change, kLeastNoise);
  const float excess = (all.surprise + kNoiseStrength) / (all.expected + kNoiseStrength);
  const auto learn_side = [&](const Side& side, std::vector<float>& scales, float strength) {
    const Offset grain = 1 + Offset(kRatingsPerChunk) * side.size / data_.size();
    execution_.for_each(side.size, grain, [&](Index row, int) {
      NoiseEvidence own;
      for (const Index* r = side.ratings.begin(row); r != side.ratings.end(row); ++r) own += evidence_[*r];
      own.surprise /= excess;
      scales[row] = std::sqrt(scales[row] * own.next_scale(scales[row], strength));
    });
  };
  learn_side(data_.users, model_.users.noise_scale, kUserStrength);
  learn_side(data_.items, model_.items.noise_scale, kItemStrength);
}

void Observations::finish() {
  if (!effects_.empty()) effects_.receive(cavities);
  model_.effects = effects_.tables();
  model_.residual.resize(data_.size());
  model_.sd.resize(data_.size());
  execution_.for_each(data_.size(), kRatingsPerChunk, [&](Index r, int) {
    const Gaussian cavity = latent(r);
    const Moments rating = rating_moments(model_.scale, {cavity.mean, cavity.variance + noise(r)});
    model_.residual[r] = float(data_.ratings.value[r] - rating.mean);
    model_.sd[r] = float(std::sqrt(rating.variance));
  });
}

}  // namespace fuserec
