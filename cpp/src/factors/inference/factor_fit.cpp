#include "factors/inference/factor_fit.h"

#include "support/sample.h"

namespace fuserec {
namespace {

constexpr float kFirstMessageVariance = 0.2f;  // As a share of the ratings' variance.
constexpr Index kEdgeSample = 2'000;

Index n_interactions(const FactorSide& side) { return count(side.interaction_features); }

}  // namespace

FactorFit::FactorFit(const FactorInputs& inputs, Index rank, bool with_factors, const FactorModel* warm,
                     Execution& execution)
    : graph_(inputs.graph),
      shards_(inputs.shards),
      model_(inputs.blank),
      shape_{rank, with_factors,
             2 + rank + std::max(n_interactions(model_.users), n_interactions(model_.items))},
      users_(inputs.users, shape_, n_interactions(model_.items), model_.users, shards_, execution),
      items_(inputs.items, shape_, n_interactions(model_.users), model_.items, shards_, execution),
      observations_(inputs.data, graph_, model_.scale, rank, warm, shards_, execution),
      sample_(sample_positions(graph_.n_edges(), kEdgeSample)),
      sampled_(sample_.size()) {
  model_.rank = rank;
  if (warm) {
    users_.start_warm(warm->users);
    items_.start_warm(warm->items);
  } else {
    users_.start_cold(inputs.user_offsets, inputs.seed + 1);
  }
  const auto start = [&](Index chunk, int, const Messages& messages) {
    start_messages(chunk, messages, warm != nullptr);
  };
  n_ratings_ = observations_.observe(start).n;
}

// The first messages are the users', with no rating left out yet.
void FactorFit::start_messages(Index chunk, const Messages& messages, bool is_warm) {
  const Adjacency& users = graph_.users;
  const Index factors_end = 1 + model_.rank;
  for (Index user = users.chunks[chunk]; user < users.chunks[chunk + 1]; ++user) {
    const float* mean = users_.mean().row(user);
    for (Index e = users.start[user]; e < users.start[user + 1]; ++e) {
      observations_.edges.reset(e);
      Edge& edge = observations_.edges[e];
      Cavity& cavity = messages.cavities[e - messages.first_cavity];
      if (is_warm) {
        const Index item = users.other[e];
        edge.shift = mean[0] + dot(mean + factors_end, items_.design().row(item) + factors_end,
                                   users_.size() - factors_end);
        cavity = {edge.shift + dot(items_.mean().row(item), users_.design().row(user), items_.size()), 0, 0};
      } else {
        edge.shift = mean[0];
        edge.variance = kFirstMessageVariance;
        cavity = {0, 1 - kFirstNoise, 0};
      }
    }
  }
}

void FactorFit::update_items(bool learn) {
  items_.update_rows(items_.layout(users_, observations_.edges.messages(), observations_.noise_gain));
  items_.learn_prior(users_, learn);
}

LeaveOneOutScore FactorFit::update_users(bool learn) {
  const RowLayout common = users_.layout(items_, {}, observations_.noise_gain);
  const LeaveOneOutScore score =
      observations_.observe([&](Index chunk, int thread, const Messages& messages) {
        RowLayout layout = common;
        layout.messages = messages;
        users_.update_chunk(layout, chunk, thread);
        const Adjacency& users = graph_.users;
        Offset k = std::lower_bound(sample_.begin(), sample_.end(), users.start[users.chunks[chunk]]) -
                   sample_.begin();
        for (; k < count(sample_) && sample_[k] < users.start[users.chunks[chunk + 1]]; ++k)
          sampled_[k] = messages.cavities[sample_[k] - messages.first_cavity];
      });
  users_.learn_prior(items_, learn);
  return score;
}

float FactorFit::weakest_factor() const {
  std::vector<double> weakest{1};
  for (Index t = 1; t <= model_.rank; ++t)
    weakest[0] = std::min<double>({weakest[0], users_.determined()[t], items_.determined()[t]});
  shards_.agree(weakest);
  return float(weakest[0]);
}

// The model keeps no covariances. This is the factor on its variances with which they add up to the exact
// variance of a sample of edges. It is at most 1, as the errors of a row's entries cancel each other in part.
float FactorFit::variance_share() const {
  struct {
    double exact = 0, summed = 0, product = 0;
  } sums;
  const auto add = [&](const SideFit& side, Index row, const SideFit& other, Index other_row) {
    for (Index t = 0; t < side.size(); ++t)
      sums.summed += side.variance()(row, t) * square(other.design()(other_row, t));
  };
  for (Index k = 0, user = 0; k < count(sample_); ++k) {
    while (graph_.users.start[user + 1] <= sample_[k]) ++user;
    add(users_, user, items_, graph_.users.other[sample_[k]]);
    add(items_, graph_.users.other[sample_[k]], users_, user);
    sums.exact += sampled_[k].variance;
    sums.product += sampled_[k].product_variance;
  }
  // This is the root of share * summed + share^2 * product = exact.
  const auto [exact, summed, product] = shards_.total(sums);
  return float(std::min(2 * exact / (summed + std::sqrt(square(summed) + 4 * product * exact)), 1.0));
}

void FactorFit::keep() {
  users_.store();
  items_.store();
  observations_.keep(model_);
  model_.variance_share = variance_share();
}

FactorModel FactorFit::finish() && {
  observations_.finish(model_);
  return std::move(model_);
}

}  // namespace fuserec
