#include "factors/likelihood/observations.h"

#include <algorithm>
#include <cmath>

#include "factors/inference/damping.h"

namespace fuserec {
namespace {

constexpr float kLeastNoise = 1e-4f;  // As a share of the ratings' variance.
constexpr float kFixedPoint = 1 << 16, kLargestSquaredError = 1e4f;
constexpr Index kRatingsPerChunk = 8192;

}  // namespace

Observations::Observations(const Dataset& data, const Graph& graph, const RatingScale& scale, Index rank,
                           const FactorModel* warm, const Shards& shards, Execution& execution)
    : edges(graph.n_edges(), rank),
      data_(data),
      graph_(graph),
      scale_(scale),
      shards_(shards),
      execution_(execution),
      effects_(data, graph, warm, shards, execution),
      noise_(warm ? warm->noise : kFirstNoise),
      user_scale_(warm ? warm->users.noise_scale : std::vector<float>(data.users.size, 1)),
      item_scale_(warm ? warm->items.noise_scale : std::vector<float>(data.items.size, 1)),
      all_cavities_(effects_.empty() ? 0 : graph.n_edges()),
      chunk_cavities_(execution),
      user_evidence_(data.users.size),
      item_evidence_(execution) {
  for (Buffer<LeftOut>& ratings : left_out_) ratings.resize(data.size());
}

void Observations::Sums::operator+=(const Sums& other) {
  score += other.score;
  squared_error += other.squared_error;
  noise_share += other.noise_share;
}

LeaveOneOutScore Observations::observe(const std::function<void(Index, int, const Messages&)>& predict) {
  const Adjacency& users = graph_.users;
  latest_ = 1 - kept_;
  for (int thread = 0; thread < execution_.threads(); ++thread) item_evidence_[thread].clear();
  if (!effects_.empty()) {
    execution_.for_each(users.n_chunks(), 1, [&](Index chunk, int thread) {
      predict(chunk, thread, edges.messages(all_cavities_.data()));
    });
    effects_.receive(all_cavities_);
  }
  sums_ = shards_.total(execution_.sum(users.n_chunks(), 1, [&](Index chunk, int thread) {
    if (!effects_.empty()) return observe_chunk(chunk, thread, edges.messages());
    const Index first = users.start[users.chunks[chunk]], n = users.start[users.chunks[chunk + 1]] - first;
    std::vector<Cavity>& cavities = chunk_cavities_[thread];
    if (count(cavities) < n) cavities.resize(n);
    const Messages messages = edges.messages(cavities.data(), first);
    predict(chunk, thread, messages);
    return observe_chunk(chunk, thread, messages);
  }));
  site_step_ = kSiteStep;
  noise_gain = 1;
  return sums_.score;
}

Observations::Sums Observations::observe_chunk(Index chunk, int thread, const Messages& messages) {
  const Index first_user = graph_.users.chunks[chunk], end_user = graph_.users.chunks[chunk + 1];
  const std::vector<Index>& start = data_.users.ratings.start;
  std::fill(user_evidence_.begin() + first_user, user_evidence_.begin() + end_user, NoiseEvidence());
  item_evidence_[thread].resize(data_.items.size);
  Sums sums;
  RatingBatch batch;
  for (Index begin = start[first_user], end = start[end_user]; begin < end; begin += RatingBatch::kCapacity) {
    observe_batch(begin, std::min(end, begin + RatingBatch::kCapacity), messages, batch, sums);
    add_evidence(begin, batch, thread, sums);
  }
  return sums;
}

void Observations::add_evidence(Index begin, const RatingBatch& batch, int thread, Sums& sums) {
  // A scale at its floor can fall no further, and its ratings would drag the common noise down instead.
  constexpr float kNearFloor = 1.5f * kLeastNoiseScale;
  const Index* item = &data_.ratings.item[begin];
  const float* item_scale = item_scale_.data();
  auto* of_items = item_evidence_[thread].data();
  for (Index k = 0; k < batch.size;) {
    const Index user = data_.ratings.user[begin + k];
    NoiseEvidence all, free;
    for (const Index end = std::min(batch.size, data_.users.ratings.start[user + 1] - begin); k < end; ++k) {
      const float squared_error =
          batch.squared_error[k] < kLargestSquaredError ? batch.squared_error[k] : kLargestSquaredError;
      const NoiseEvidence one{squared_error, batch.noise_share[k]};
      all += one;
      if (item_scale[item[k]] > kNearFloor) free += one;
      of_items[item[k]][0] += std::int64_t(kFixedPoint * one.squared_error);
      of_items[item[k]][1] += std::int64_t(kFixedPoint * one.noise_share);
    }
    user_evidence_[user] += all;
    if (user_scale_[user] > kNearFloor) sums += {{}, free.squared_error, free.noise_share};
  }
}

void Observations::observe_batch(Index begin, Index end, const Messages& messages, RatingBatch& batch,
                                 Sums& sums) {
  const Index n = batch.size = end - begin;
  const Index *user = &data_.ratings.user[begin], *item = &data_.ratings.item[begin];
  encode_all(scale_, &data_.ratings.value[begin], batch);
  for (Index k = 0; k < n; ++k) batch.noise[k] = noise_ * user_scale_[user[k]] * item_scale_[item[k]];
  const float step = site_step_, gain = noise_gain;

  if (effects_.empty()) {
    const Cavity* cavity = messages.cavities + (begin - messages.first_cavity);
    for (Index k = 0; k < n; ++k) {
      batch.mean[k] = cavity[k].mean;
      batch.variance[k] = cavity[k].variance;
    }
    sums.score += linearize(scale_, batch);
    Edge* edge = &edges[begin];
    for (Index k = 0; k < n; ++k, edge += messages.stride) {
      const Gaussian site =
          damped_site({edge->target, gain * edge->noise},
                      {batch.target[k], batch.target_noise[k] + cavity[k].product_variance}, step);
      edge->target = site.mean;
      edge->noise = site.variance;
    }
  } else {
    RatingBeliefs& beliefs = effects_.beliefs;
    for (Index k = 0; k < n; ++k) {
      batch.mean[k] = beliefs.latent[begin + k].mean;
      batch.variance[k] = beliefs.latent[begin + k].variance;
    }
    sums.score += linearize(scale_, batch);
    for (Index k = 0; k < n; ++k) {
      Gaussian& site = beliefs.observed[begin + k];
      site = damped_site(site, {batch.target[k], batch.target_noise[k]}, step);
    }
  }
  LeftOut* left_out = &left_out_[latest_][begin];
  for (Index k = 0; k < n; ++k) left_out[k] = {batch.z[k], batch.sd[k]};
}

void Observations::send(bool learn) {
  if (learn) learn_noise();
  if (effects_.empty()) return;
  execution_.for_each(data_.size(), kRatingsPerChunk,
                      [&](Index r, int) { effects_.beliefs.observed[r].variance *= noise_gain; });
  noise_gain = 1;
  effects_.send(all_cavities_, learn, edges);
}

// The common noise takes the overall excess of the squared errors, and the users' and items' scales take what
// is left.
void Observations::learn_noise() {
  const float excess = float((sums_.squared_error + 1) / (sums_.noise_share + 1)), before = noise_;
  noise_ = std::max(damped_variance(noise_, excess * noise_), kLeastNoise);
  noise_gain = noise_ / before;

  std::vector<NoiseEvidence> item_evidence(data_.items.size);
  execution_.for_each(data_.items.size, kRatingsPerChunk, [&](Index item, int) {
    std::int64_t squared_error = 0, noise_share = 0;
    for (int thread = 0; thread < execution_.threads(); ++thread) {
      if (item_evidence_[thread].empty()) continue;
      squared_error += item_evidence_[thread][item][0];
      noise_share += item_evidence_[thread][item][1];
    }
    item_evidence[item] = {float(squared_error) / kFixedPoint, float(noise_share) / kFixedPoint};
  });
  shards_.add(&item_evidence[0].squared_error, Offset(2) * data_.items.size);

  const auto learn_scales = [&](const std::vector<NoiseEvidence>& evidence, std::vector<float>& scale) {
    execution_.for_each(count(scale), kRatingsPerChunk, [&](Index row, int) {
      const NoiseEvidence own{evidence[row].squared_error / excess, evidence[row].noise_share};
      scale[row] = damped_variance(scale[row], own.next_scale(scale[row]));
    });
  };
  learn_scales(user_evidence_, user_scale_);
  learn_scales(item_evidence, item_scale_);
}

void Observations::keep(FactorModel& model) {
  model.noise = noise_;
  model.users.noise_scale = user_scale_;
  model.items.noise_scale = item_scale_;
  model.effects = effects_.tables();
  kept_ = latest_;
}

void Observations::finish(FactorModel& model) {
  edges = Edges();
  model.residual.resize(data_.size());
  model.sd.resize(data_.size());
  execution_.for_each(data_.size(), kRatingsPerChunk, [&](Index r, int) {
    model.sd[r] = float(scale_.unit) * left_out_[kept_][r].sd;
    model.residual[r] = model.sd[r] * left_out_[kept_][r].z;
  });
}

}  // namespace fuserec
