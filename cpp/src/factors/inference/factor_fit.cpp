#include "factors/inference/factor_fit.h"

#include "factors/calibration.h"
#include "factors/prior/long_tail.h"

namespace fuserec {
namespace {

constexpr float kFirstMessageVariance = 0.2f;  // As a share of the ratings' variance.

}  // namespace

FactorFit::FactorFit(const FactorInputs& inputs, Index rank, bool with_factors, const FactorModel* warm,
                     Execution& execution)
    : data_(inputs.data),
      graph_(inputs.graph),
      execution_(execution),
      model_(inputs.blank),
      users_(data_.users, graph_.users, rank, model_.users, execution),
      items_(data_.items, graph_.items, rank, model_.items, execution),
      observations_(data_, graph_, model_.scale, warm, execution) {
  model_.rank = rank;
  const Index of_users = count(model_.users.interaction_features),
              of_items = count(model_.items.interaction_features);
  const Index width = 2 + rank + std::max(of_users, of_items);
  const Embedding& embedding = inputs.embedding;
  users_.prepare(embedding.users, std::vector<float>(embedding.singular_values.size(), 1), of_items, width,
                 inputs.user_offset_variance, with_factors);
  items_.prepare(embedding.items, embedding.singular_values, of_users, width, inputs.item_offset_variance,
                 with_factors);
  if (warm) {
    users_.start_warm(warm->users);
    items_.start_warm(warm->items);
  } else {
    users_.start_cold(inputs.seed + 1);
    items_.start_cold(inputs.seed + 2);
  }
  start_messages(warm != nullptr);
  score();
}

// The first messages are the users', with no rating left out yet.
void FactorFit::start_messages(bool is_warm) {
  const Index width = whole_lines(1 + model_.rank), factors_end = 1 + model_.rank;
  // They are left uninitialised, for all threads to fill.
  corrections_.resize((Offset(graph_.n_edges()) * width) / CorrectionLine::kSize + 1);
  graph_.users.for_each_row(execution_, [&](Index user, int) {
    const Index begin = graph_.users.edges.start[user], end = begin + graph_.users.degree(user);
    std::fill(corrections() + Offset(begin) * width, corrections() + Offset(end) * width, Correction(0));
    for (Index e = begin; e < end; ++e) observations_.edges[e].variance = is_warm ? 0 : kFirstMessageVariance;
    for (Index e = begin; is_warm && e < end; ++e) {
      const Index item = graph_.users.other[e];
      const float* mean = users_.mean().row(user);
      const float shift = mean[0] + dot(mean + factors_end, items_.design().row(item) + factors_end,
                                        users_.size() - factors_end);
      observations_.edges[e].shift = shift;
      observations_.cavities[e] = {
          shift + dot(items_.mean().row(item), users_.design().row(user), items_.size()), 0, 0};
    }
  });
}

void FactorFit::update_items(bool learn) {
  items_.update_rows(users_, {observations_.edges.data(), corrections(), nullptr});
  items_.learn_prior(users_, learn);
}

void FactorFit::update_users(bool learn) {
  users_.update_rows(items_, {observations_.edges.data(), corrections(), observations_.cavities.data()});
  users_.learn_prior(items_, learn);
}

float FactorFit::weakest_factor() const {
  float weakest = 1;
  for (Index t = 1; t <= model_.rank; ++t)
    weakest = std::min({weakest, users_.determined()[t], items_.determined()[t]});
  return weakest;
}

void FactorFit::keep() {
  users_.store();
  items_.store();
  observations_.store(model_);
  model_.variance_share = variance_share(graph_, users_, items_, observations_.cavities);
}

FactorModel FactorFit::finish() && {
  corrections_ = Buffer<CorrectionLine>();
  users_.restore();
  items_.restore();
  users_.finish(items_, model_.variance_share);
  items_.finish(users_, model_.variance_share);
  fit_long_tail(data_, graph_, users_.design(), model_, execution_);
  calibrate(data_, model_, execution_);
  return std::move(model_);
}

}  // namespace fuserec
