// Ratings that the fit did not see. Their users are fitted again with the items standing still, and then the
// items that had no ratings, with the users standing still.
#include <algorithm>
#include <cmath>

#include "data/embedding.h"
#include "factors/factor_predictor.h"
#include "factors/fold_in/row_fit.h"
#include "factors/likelihood/effects.h"
#include "factors/prior/history_prior.h"

namespace fuserec {
namespace {

// A row of the fit's ratings or of the history.
struct Source {
  const Ratings* ratings;
  Index row;

  Index item() const { return ratings->item[row]; }
  const Index* context() const { return ratings->context.row(row); }
  bool operator<(const Source& other) const {
    if (item() != other.item()) return item() < other.item();
    const Index n = ratings->context.cols;
    return std::lexicographical_compare(context(), context() + n, other.context(), other.context() + n);
  }
};

// The user's effects are learned afresh, together with their vector.
RowRating make_rating(const FactorModel& model, const Dataset& data, Source source, RowView other,
                      Index repeats) {
  RowRating rating{other, encode(model.scale, source.ratings->value[source.row]), {}, 0, repeats};
  for (const EffectTable& table : model.effects) {
    if (table.by_user) {
      rating.own_variance += table.prior_variance;
      continue;
    }
    const Effect effect = find_effect(table, data, 0, source.item(), source.context());
    rating.effect = {rating.effect.mean + effect.mean, rating.effect.variance + effect.variance};
  }
  return rating;
}

// Fits the user's effects to what their vector leaves.
void fit_own_effects(const FactorModel& model, const Dataset& data, const std::vector<Source>& sources,
                     RowFit& fit) {
  constexpr int kPasses = 4;
  RatingBeliefs beliefs{std::vector<Gaussian>(sources.size()), fit.remainder};
  std::vector<EffectTerm> terms;
  for (const EffectTable& table : model.effects) {
    std::vector<std::int64_t> keys;
    for (Index k = 0; table.by_user && k < count(sources); ++k) {
      keys.push_back(cell_key(table, data, 0, sources[k].item(), sources[k].context()));
    }
    terms.emplace_back(
        EffectTable{table.by_user, table.by_item, table.column, table.prior_variance, {}, {}, {}}, keys);
  }
  for (int pass = 0; pass < kPasses; ++pass) {
    for (EffectTerm& term : terms) {
      for (Index cell = 0; cell < term.n_cells(); ++cell) {
        const Cavity base = term.table.column < 0 ? fit.pair[term.first_rating(cell)] : Cavity();
        update_cell(term, cell, term.pooled(cell, beliefs), base, beliefs);
      }
    }
  }
  for (EffectTerm& term : terms) fit.state.effects.push_back(std::move(term.table));
  for (Index k = 0; k < count(sources); ++k) {
    const float counted_twice = model.effects[0].column < 0 ? fit.pair[k].variance : 0;
    fit.left_out[k].mean += beliefs.latent[k].mean;
    fit.left_out[k].variance =
        std::max(fit.left_out[k].variance - counted_twice, 0.0) + beliefs.latent[k].variance;
  }
}

RowFit fit_user(const FactorModel& model, const Dataset& data, const FactorRows& items, RowView user,
                SparseRow sparse_features, const std::vector<Source>& sources) {
  std::vector<Index> rated;
  for (const Source& source : sources) rated.push_back(source.item());
  std::sort(rated.begin(), rated.end());
  std::vector<RowRating> ratings;
  for (const Source& source : sources) {
    const auto [first, last] = std::equal_range(rated.begin(), rated.end(), source.item());
    ratings.push_back(make_rating(model, data, source, items[source.item()], Index(last - first)));
  }
  rated.erase(std::unique(rated.begin(), rated.end()), rated.end());

  const FactorSide& side = model.users;
  std::vector<float> embedding(side.embedding.cols), mean(user.mean, user.mean + side.mean.cols);
  std::vector<float> variance(user.variance, user.variance + side.mean.cols);
  Index degree = 0;
  for (const Index item : rated) {
    if (items.degree(item) == 0) continue;
    ++degree;
    const float weight = embedding_weight(items.degree(item));
    for (Index c = 0; c < count(embedding); ++c) embedding[c] += weight * model.items.embedding(item, c);
  }
  if (degree > 0) {
    history_prior(side, user.features, sparse_features, degree, embedding.data(), mean.data(),
                  variance.data());
    user.mean = mean.data();
    user.variance = variance.data();
  }
  RowFit fit = fit_row(model, side, model.items, user, ratings);
  if (!model.effects.empty()) fit_own_effects(model, data, sources, fit);
  return fit;
}

}  // namespace

RowState FactorPredictor::fold_in_user(Index user, const Ratings& history, Index begin, Index end) {
  std::vector<Source> sources, before;
  for (Index row = begin; row < end; ++row) sources.push_back({&history, row});
  if (users_.degree(user) > 0) {
    const Buckets& seen = data_.users.ratings;
    for (Index row = seen.start[user]; row < seen.start[user + 1]; ++row) {
      before.push_back({&data_.ratings, row});
    }
  }
  for (const Source& old : before) {
    if (!std::binary_search(sources.begin(), sources.begin() + (end - begin), old)) sources.push_back(old);
  }
  const RowView known = users_[user];
  RowFit fit = fit_user(model_, data_, items_, known, users_.sparse_features(user), sources);
  for (Index row = begin; row < end; ++row) {
    const Moments rating = rating_moments(model_.scale, fit.left_out[row - begin]);
    history_residual_[row] = float(without_outlier(model_.scale, history.value[row]) - rating.mean);
    history_sd_[row] = float(std::sqrt(rating.variance));
  }
  fit.state.tail = known.tail;
  if (before.empty()) return std::move(fit.state);
  // The items have learned from this user, so a refit overshoots. The change between two refits does not.
  const RowFit baseline = fit_user(model_, data_, items_, known, users_.sparse_features(user), before);
  for (Index t = 0; t < count(fit.state.mean); ++t) {
    fit.state.mean[t] += known.mean[t] - baseline.state.mean[t];
    if (model_.anchors_variance && baseline.state.variance[t] > 0)
      fit.state.variance[t] *= known.variance[t] / baseline.state.variance[t];
  }
  if (model_.anchors_variance) fit.state.noise_scale *= known.noise_scale / baseline.state.noise_scale;
  return std::move(fit.state);
}

void FactorPredictor::fold_in_users(const Extension& extension, Execution& execution) {
  const Ratings& history = extension.history;
  history_residual_.resize(history.value.size());
  history_sd_.resize(history.value.size());
  const Index n = count(extension.history_users);
  std::vector<RowState> states(n);
  execution.for_each(n, 8, [&](Index k, int) {
    states[k] = fold_in_user(extension.history_users[k], history, extension.history_start[k],
                             extension.history_start[k + 1]);
  });
  users_.replace(extension.history_users, std::move(states));
}

void FactorPredictor::fold_in_items(const Ratings& history, Execution& execution) {
  std::vector<Index> fresh;
  for (const Index item : history.item) {
    if (items_.degree(item) == 0) fresh.push_back(item);
  }
  if (fresh.empty()) return;
  std::sort(fresh.begin(), fresh.end());
  fresh.erase(std::unique(fresh.begin(), fresh.end()), fresh.end());
  const Buckets rows(count(fresh), count(history.item), [&](Index row) {
    if (items_.degree(history.item[row]) > 0) return -1;
    return Index(std::lower_bound(fresh.begin(), fresh.end(), history.item[row]) - fresh.begin());
  });
  std::vector<RowState> states(fresh.size());
  execution.for_each(count(fresh), 8, [&](Index k, int) {
    std::vector<RowRating> ratings;
    for (const Index* row = rows.begin(k); row != rows.end(k); ++row) {
      ratings.push_back(make_rating(model_, data_, {&history, *row}, users_[history.user[*row]], 1));
    }
    states[k] = fit_row(model_, model_.items, model_.users, items_[fresh[k]], ratings).state;
  });
  items_.replace(std::move(fresh), std::move(states));
}

}  // namespace fuserec
