// Model::predict and Model::log_likelihood.
#include "data/ratings.h"
#include "predict/extend.h"
#include "predict/predictor.h"

namespace fuserec {
namespace {

constexpr Offset kPairsPerChunk = 2048;
constexpr double kLogTwoPi = 1.8378770664093453;

}  // namespace

Predictions Model::predict(const Pairs& pairs, const PredictOptions& options,
                           const Additions& additions) const {
  Execution execution(options.runtime);
  const Predictor predictor(*state_, additions, execution);
  check_pairs(pairs, -1, predictor.n_users(), predictor.n_items());
  check_context_columns(*state_->data, pairs);
  const Index n = count(pairs.user);
  const auto user_of = [&](Index row) { return pairs.user[row] < 0 ? predictor.n_users() : pairs.user[row]; };

  // A user's time smoother is worth sharing among their pairs.
  const bool timed = options.conditional && !pairs.time.empty() && !state_->data->ratings.time.empty();
  std::vector<Index> order(timed ? n : 0);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return pairs.user[a] < pairs.user[b]; });

  Predictions predictions{std::vector<double>(n), std::vector<double>(options.with_std ? n : 0)};
  execution.for_chunks(n, kPairsPerChunk, [&](Offset begin, Offset end, int) {
    UserView user;
    std::vector<Index> context;
    for (Index k = Index(begin); k < end; ++k) {
      const Index row = timed ? order[k] : k;
      if (user.user != user_of(row)) predictor.view(user_of(row), timed, user);
      const Query query{pairs.item[row] < 0 ? predictor.n_items() : pairs.item[row],
                        predictor.known_context(pairs.context, row, context), timed ? pairs.time[row] : kNaN,
                        options.conditional, options.with_std};
      const Parts parts = predictor.predict(user, query);
      predictions.mean[row] = predictor.rating(parts, options.clip);
      if (options.with_std) predictions.std[row] = predictor.std(parts);
    }
  });
  return predictions;
}

double Model::log_likelihood(const Ratings& given, const Runtime& runtime) const {
  check_ratings(given, n_users(), n_items());
  const Ratings ratings = take_rows(given, canonical_order(given));
  const Predictions predicted = predict(ratings, {true, false, false, runtime});
  const Buckets by_user(n_users(), count(ratings.user), [&](Index row) { return ratings.user[row]; });
  const ItemLinks& links = state_->errors.links;

  // With the unconditional std, z = error / std has precision matrix Omega scaled to a unit diagonal.
  Execution execution(runtime);
  return execution.sum(n_users(), 16, [&](Index user, int) {
    std::vector<Index> items;
    std::vector<double> residual;  // z / sqrt(omega_jj)
    double twice_negative = 0;
    for (Index row = by_user.start[user]; row < by_user.start[user + 1]; ++row) {
      const double z = (ratings.value[row] - predicted.mean[row]) / predicted.std[row];
      twice_negative += square(z) + 2 * std::log(predicted.std[row]) + kLogTwoPi;
      if (!items.empty() && items.back() == ratings.item[row]) continue;  // A repeat counts as independent.
      const double diagonal = links.diagonal(ratings.item[row]);
      items.push_back(ratings.item[row]);
      residual.push_back(z / std::sqrt(diagonal));
      twice_negative += std::log(diagonal);
    }
    const ItemLinks::Definite definite = links.make_definite(items.data(), count(items));
    for (Index k = 0; k < count(items); ++k) {
      links.for_links(items[k], items.data(), count(items), [&](Index l, double link) {
        twice_negative += definite.shrinkage * link * residual[k] * residual[l];
      });
    }
    return -0.5 * (twice_negative - definite.log_determinant);
  });
}

}  // namespace fuserec
