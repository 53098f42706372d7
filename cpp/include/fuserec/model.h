#pragma once

#include <memory>
#include <vector>

#include "fuserec/data.h"
#include "fuserec/insight.h"
#include "fuserec/lists.h"
#include "fuserec/options.h"
#include "fuserec/summary.h"

namespace fuserec {

// What a call may add to the data of the fit. The model is not changed.
struct Additions {
  // Row k describes the new user n_users() + k, and likewise for items. Without features, give rows and no
  // columns.
  Matrix user_features;
  Matrix item_features;
  Ratings history;             // Ratings that the fit did not see, by known or new users.
  Events events{};             // Likewise.
  SparseMatrix item_words{};   // Empty, or a row per row of `item_features`, if the fit had words.
  SparseMatrix user_sparse{};  // Likewise for sparse features.
  SparseMatrix item_sparse{};
};

struct PredictOptions {
  bool with_std = false;
  bool conditional = true;  // Use the user's other residuals, through correlation and time. False: the mean.
  bool clip = true;         // To the rating range.
  Runtime runtime;
};

struct Predictions {
  std::vector<double> mean;
  std::vector<double> std;  // Empty unless asked for.
};

struct Distributions {
  std::vector<double> levels;  // The distinct ratings of the fit, rising.
  Matrix chances;              // A row per pair and a column per level. Each row adds up to 1.
};

struct Intervals {
  std::vector<double> low, high;
};

// Omega_i over the items that a user rated, as its upper triangle's non-zero entries.
struct UserPrecision {
  std::vector<Index> items;
  std::vector<Index> row, column;  // Positions in `items`.
  std::vector<double> value;
};

// Links between items, by falling |partial correlation| x sqrt(n_users). Of the links whose q-value is at
// most some rate, about that share or less are chance.
struct ItemGraph {
  std::vector<Index> item_a, item_b;
  std::vector<double> partial_correlation;
  std::vector<Index> n_users;
  std::vector<double> std_error;
  std::vector<double> q_value;
};

// What the data of the fit had, and so what a call may give.
struct Inputs {
  Index n_user_features = 0;
  Index n_item_features = 0;
  bool has_time = false;
  std::vector<Index> context_levels;  // Per context column.
  bool has_ratings = true;            // Without them, all calls about ratings throw std::invalid_argument.
  Index n_words = 0;
};

struct ModelState;

// A fitted model. It never changes, so copies are cheap and any number of threads may use it at once. Results
// are in the units of the ratings and the features as given.
class FUSEREC_API Model {
 public:
  explicit Model(std::shared_ptr<const ModelState> state) : state_(std::move(state)) {}

  Index n_users() const;
  Index n_items() const;
  Inputs inputs() const;
  const Summary& summary() const;

  // The index -1 stands for a user or an item of which nothing is known.
  Predictions predict(const Pairs& pairs, const PredictOptions& options = {},
                      const Additions& additions = {}) const;

  // The chance of each level of a discrete scale. Their mean is that of predict(). The first call also learns
  // how users and items use the scale.
  Distributions predict_distribution(const Pairs& pairs, PredictOptions options = {},
                                     const Additions& additions = {}) const;
  // Normal intervals that hold a rating with the chance `level`, cut to the rating range.
  Intervals predict_interval(const Pairs& pairs, double level = 0.9, PredictOptions options = {},
                             const Additions& additions = {}) const;

  // The best items for each of these users.
  Recommendations recommend(const std::vector<Index>& users, const RecommendOptions& options = {},
                            const Additions& additions = {}) const;

  SimilarItems similar_items(const std::vector<Index>& items, Index n = 10, const Additions& additions = {},
                             const Runtime& runtime = {}) const;
  // Fits the choice model, which the two calls above need, unless that is done. A fit with events does it at
  // once. Otherwise the first of those calls does, or saving.
  void prepare_lists(const Runtime& runtime = {}) const;

  // The baseline, then every other part that is not zero. They add up to the unclipped prediction.
  std::vector<Reason> explain(Index user, Index item, const Occasion& occasion = {},
                              const Additions& additions = {}) const;

  // The thesis's tuning criterion: the Gaussian log-likelihood of other ratings, around the unconditional
  // mean, with each user's correlated through the shared precision values.
  double log_likelihood(const Ratings& ratings, const Runtime& runtime = {}) const;

  // beta, a row per user with the intercept and then a column per item feature, and alpha likewise (with no
  // intercept unless the data is standardised). After a factor stage they describe what that stage left,
  // and are zero if no fused model was fitted.
  Matrix user_coefficients() const;
  Matrix item_coefficients() const;

  Ratings ratings() const;  // Those of the fit, sorted by user.
  // The factor stage's prediction of each of those from all the others. Empty without a factor stage.
  Predictions leave_one_out() const;
  std::vector<Index> user_rating_counts() const;
  std::vector<Index> item_rating_counts() const;
  Events events() const;  // Those of the fit, sorted by user.
  std::vector<Index> user_event_counts() const;
  std::vector<Index> item_event_counts() const;

  UserPrecision user_precision(Index user) const;
  // The links with a q-value of at most `fdr`. The first call runs the tests that later ones share.
  ItemGraph item_graph(double fdr = 0.05, const Runtime& runtime = {}) const;
  OwnPrecisions own_precisions() const;

  // As given, but a missing value is its column's mean, unless the whole row is missing.
  Matrix features(Role role) const;
  // The slopes of each row's predictions, over all partners that have ratings, on those partners' features.
  // So it takes in every stage. NaN for a row without ratings.
  Matrix feature_effects(Role role, const Runtime& runtime = {}) const;
  Tastes tastes(Role role, const Runtime& runtime = {}) const;
  ContextEffects context_effects(const Runtime& runtime = {}) const;

  const ModelState& state() const { return *state_; }  // Opaque outside the library.

 private:
  std::shared_ptr<const ModelState> state_;
};

}  // namespace fuserec
