#include "update/update_factors.h"

#include "factors/factor_predictor.h"
#include "update/factor_rows.h"
#include "update/side_update.h"

namespace fuserec {
namespace {

Latent left_out(const UpdateInputs& inputs, const NewEdges& batch, Index e) {
  const FactorModel& model = inputs.start;
  const Ratings& ratings = inputs.merged.data->ratings;
  const Index r = batch.rating[e];
  return {batch.cavities[e].mean, batch.cavities[e].variance,
          model.noise * model.users.noise_scale[ratings.user[r]] * model.items.noise_scale[ratings.item[r]]};
}

// Linearises each new rating at its cavity, and returns what it says of the noise.
std::vector<NoiseEvidence> observe(const UpdateInputs& inputs, NewEdges& batch) {
  const RatingScale& scale = inputs.start.scale;
  std::vector<NoiseEvidence> evidence(batch.rating.size());
  inputs.execution.for_chunks(
      count(batch.rating), RatingBatch::kCapacity, [&](Offset begin, Offset end, int) {
        RatingBatch part;
        part.size = Index(end - begin);
        for (Index k = 0, e = Index(begin); e < end; ++k, ++e)
          part.set(k, encode(scale, inputs.merged.data->ratings.value[batch.rating[e]]),
                   left_out(inputs, batch, e));
        linearize(scale, part);
        for (Index k = 0, e = Index(begin); e < end; ++k, ++e) {
          batch.edges[e].target = part.target[k];
          batch.edges[e].noise = part.target_noise[k] + batch.cavities[e].product_variance;
          evidence[e] = {part.squared_error[k], part.noise_share[k]};
        }
      });
  return evidence;
}

// A model's predictions in a form that is quick for many pairs. The standard deviation is right up to a
// factor that an update hardly changes.
class PairMoments {
 public:
  PairMoments(const FactorModel& model, const Dataset& data, Execution& execution)
      : predictor_(model, data, nothing_, execution),
        users_(data.users.size, predictor_.width()),
        items_(data.items.size, predictor_.width()),
        user_sd_(data.users.size),
        item_sd_(data.items.size) {
    execution.for_each(data.users.size, 1024, [&](Index user, int) {
      predictor_.user_vector(user, nullptr, users_.row(user));
      user_sd_[user] = float(predictor_.user_noise_scale(user));
    });
    execution.for_each(data.items.size, 1024, [&](Index item, int) {
      predictor_.item_vector(item, nullptr, items_.row(item));
      item_sd_[item] = float(predictor_.item_noise_scale(item));
    });
  }

  double mean(Index user, Index item) const {
    return predictor_.response(dot(users_.row(user), items_.row(item), users_.width()));
  }
  float sd(Index user, Index item) const { return user_sd_[user] * item_sd_[item]; }

 private:
  const Extension nothing_{};
  const FactorPredictor predictor_;
  Panel users_, items_;
  std::vector<float> user_sd_, item_sd_;
};

// A new rating's leave-one-out prediction is its cavity's. An earlier one's moves with the plain prediction.
void set_residuals(const UpdateInputs& inputs, const NewEdges& batch, FactorModel& model) {
  const Dataset& data = *inputs.merged.data;
  const PairMoments before(inputs.start, data, inputs.execution), after(model, data, inputs.execution);
  model.residual.resize(data.size());
  model.sd.resize(data.size());
  inputs.execution.for_each(data.size(), 4096, [&](Index r, int) {
    const Index origin = inputs.merged.origin[r], user = data.ratings.user[r], item = data.ratings.item[r];
    if (origin < 0) return;
    model.residual[r] =
        inputs.start.residual[origin] - float(after.mean(user, item) - before.mean(user, item));
    model.sd[r] = inputs.start.sd[origin] * (after.sd(user, item) / before.sd(user, item));
  });
  inputs.execution.for_each(count(batch.rating), 4096, [&](Index e, int) {
    const Index r = batch.rating[e];
    const Moments rating = rating_moments(model.scale, left_out(inputs, batch, e));
    model.residual[r] = float(without_outlier(model.scale, data.ratings.value[r]) - rating.mean);
    model.sd[r] = float(std::sqrt(rating.variance));
  });
}

// A rating is linearised where it was predicted, which overshoots if a wave of ratings moves an item far.
// That takes further rounds. A few ratings cannot make a wave, so they count as if so many more had moved
// nothing.
constexpr int kMostRounds = 4;
constexpr float kFarMove = 0.4f, kStillRatings = 30;

bool has_moved_far(const Dataset& data, const NewEdges& batch, const std::vector<Cavity>& before) {
  std::vector<float> move(data.items.size), n(data.items.size, kStillRatings);
  for (Index e = 0; e < count(before); ++e) {
    const Index item = data.ratings.item[batch.rating[e]];
    move[item] += batch.cavities[e].mean - before[e].mean;
    ++n[item];
  }
  return !std::equal(move.begin(), move.end(), n.begin(),
                     [](float sum, float size) { return std::abs(sum) < kFarMove * size; });
}

}  // namespace

FactorModel update_factors(const FactorModel& earlier_model, const Dataset& earlier, const Merged& merged,
                           Execution& execution) {
  execution.enter("factors");
  const FactorModel start = grown_factors(earlier_model, merged);
  const UpdateInputs inputs{earlier, merged, start, execution,
                            held_noises(start, earlier, merged, execution)};
  FactorModel model = start;
  add_pairs(earlier, merged, model);

  NewEdges batch;
  for (Index r = 0; r < count(merged.origin); ++r) {
    if (merged.origin[r] < 0) batch.rating.push_back(r);
  }
  const std::size_t n = batch.rating.size();
  batch.edges = Edges(Index(n), model.rank);
  batch.cavities.resize(n);

  SideUpdate users(inputs, Role::user, batch.rating, model.users),
      items(inputs, Role::item, batch.rating, model.items);
  users.take_back(items);
  items.take_back(users);
  execution.for_each(Index(n), 1024, [&](Index e, int) {
    batch.edges.reset(e);
    items.start_message(batch.rating[e], users, batch.edges[e], batch.cavities[e]);
  });
  // The users go again, so that they are not held to account for what has turned out to be the item's doing.
  const auto hear = [&](SideUpdate& side, const SideUpdate& other) {
    observe(inputs, batch);
    side.update_rows(other, batch);
  };
  hear(users, items);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<Cavity> before = batch.cavities;
    hear(items, users);
    hear(users, items);
    if (!has_moved_far(*merged.data, batch, before)) break;
  }
  const std::vector<NoiseEvidence> evidence = observe(inputs, batch);
  users.learn_noise_scales(evidence);
  items.learn_noise_scales(evidence);
  set_residuals(inputs, batch, model);
  return model;
}

}  // namespace fuserec
