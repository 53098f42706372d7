#include "samples.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace fuserec::testing {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

void add(Ratings& ratings, Index user, Index item, double value) {
  ratings.user.push_back(user);
  ratings.item.push_back(item);
  ratings.value.push_back(value);
}

// Gives the rows a time and a context, if the model has them.
void add_occasions(Pairs& pairs, const Inputs& inputs) {
  const Index n = Index(pairs.user.size());
  pairs.context = Grid<Index>(n, Index(inputs.context_levels.size()));
  for (Index row = 0; row < n; ++row) {
    if (inputs.has_time) pairs.time.push_back(row % 11 == 5 ? kMissing : row % 29);
    for (Index c = 0; c < pairs.context.cols; ++c) pairs.context(row, c) = (row + c) % 4 - 1;
  }
}

// A word for each item, of three.
SparseMatrix words_for(Index n_items) {
  SparseMatrix words{n_items, 3, {0}, {}, std::vector<float>(n_items, 1)};
  for (Index item = 0; item < n_items; ++item) {
    words.column.push_back(item % 3);
    words.start.push_back(item + 1);
  }
  return words;
}

// The scores of lists and of similar items, with a new user and a new item.
std::vector<double> use_choices(const Model& model, const Runtime& runtime) {
  const Inputs inputs = model.inputs();
  const Index new_user = model.n_users(), new_item = model.n_items();
  Additions additions{Matrix(1, 0), Matrix(1, inputs.n_item_features, -0.5), {}};
  additions.events.user = {0, new_user, new_user};
  additions.events.item = {new_item, 0, new_item / 2};
  if (inputs.n_words > 0) additions.item_words = {1, inputs.n_words, {0, 1}, {0}, {1}};
  RecommendOptions options;
  options.reasons = true;
  options.diversity = 0.3;
  options.exclude_items = {0};
  options.runtime = runtime;
  std::vector<double> all = model.recommend({-1, 0, new_user - 1, new_user}, options, additions).score;
  for (const double score : model.similar_items({-1, 0, new_item - 1, new_item}, 3, additions, runtime).score)
    all.push_back(score);
  return all;
}

}  // namespace

Sample planted(Index n_users, Index n_items, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  const auto draw = [&](Index rows, Index cols) {
    Matrix matrix(rows, cols);
    for (double& value : matrix.values) value = normal(random);
    return matrix;
  };
  const Matrix users = draw(n_users, 2), items = draw(n_items, 3);
  Sample sample;
  sample.data.user_features = draw(n_users, 1);
  sample.data.item_features = draw(n_items, 2);
  for (Index i = 0; i < n_users; ++i) {
    for (Index j = 0; j < n_items; ++j) {
      const double taste = users(i, 0) * items(j, 0) + users(i, 1) * items(j, 1);
      const double mean = 3 + 0.5 * (items(j, 2) + taste + sample.data.item_features(j, 0));
      add(random() % 10 < 7 ? sample.data.ratings : sample.held_out, i, j, mean + kNoiseSd * normal(random));
    }
  }
  return sample;
}

Data with_everything(Index n_users, Index n_items) {
  Data data = planted(n_users + 1, n_items + 1).data;
  const Ratings all = std::move(data.ratings);
  data.ratings = {};
  for (std::size_t r = 0; r < all.value.size(); ++r) {
    if (all.user[r] == n_users || all.item[r] == n_items) continue;
    const double stars = std::clamp(std::round(all.value[r]), 1.0, 5.0);
    for (int again = 0; again <= (r % 3 == 0); ++again) add(data.ratings, all.user[r], all.item[r], stars);
  }
  add_occasions(data.ratings, {0, 0, true, {3}});
  data.item_features(1, 1) = kMissing;
  data.user_sparse.values = words_for(n_users + 1);
  data.item_sparse = {words_for(n_items + 1), {1, 3}};
  return data;
}

Data events_only(Index n_users, Index n_items) {
  Data data = with_everything(n_users, n_items);
  data.events = {data.ratings, data.ratings.value};
  data.ratings = {};
  data.item_words = words_for(n_items + 1);
  return data;
}

std::vector<Options> kinds_of_fit() {
  Options factors, thesis, truncated;
  factors.n_factors = 2;
  thesis.n_factors = truncated.n_factors = 0;
  thesis.penalties = {0.05, 0.05, 0.002, 0.01, {}};
  truncated.penalty = Penalty::tlp;
  truncated.precision = Precision::identity;
  thesis.max_iter = truncated.max_iter = 5;
  return {factors, thesis, truncated};
}

std::vector<double> use_everything(const Model& model, const Runtime& runtime) {
  std::vector<double> all = use_choices(model, runtime);
  if (!model.inputs().has_ratings) return all;
  const auto keep = [&](const std::vector<double>& values) {
    all.insert(all.end(), values.begin(), values.end());
  };
  const Inputs inputs = model.inputs();
  const Index new_user = model.n_users(), new_item = model.n_items();

  Additions additions{Matrix(1, inputs.n_user_features, 0.5), Matrix(1, inputs.n_item_features, -0.5), {}};
  for (const Index user : {0, new_user}) {
    for (const Index item : {0, new_item / 2, new_item}) add(additions.history, user, item, 1 + item % 5);
  }
  add_occasions(additions.history, inputs);
  const std::vector<Index> users{-1, 0, new_user / 2, new_user - 1, new_user};
  Ratings pairs;
  for (const Index user : users) {
    for (const Index item : {-1, 0, new_item / 3, new_item - 1, new_item}) add(pairs, user, item, 0);
  }
  add_occasions(pairs, inputs);

  const Predictions predictions = model.predict(pairs, {true, true, true, runtime}, additions);
  keep(predictions.mean);
  keep(predictions.std);
  keep(model.predict_interval(pairs, 0.8, {true, true, true, runtime}, additions).low);
  if (inputs.has_time)
    keep(model.predict_distribution(pairs, {true, true, true, runtime}, additions).chances.values);
  RecommendOptions options;
  options.runtime = runtime;
  keep(model.recommend({0, new_user - 1}, options).score);
  options.occasion = {std::vector<Index>(inputs.context_levels.size(), 0), 7};
  for (const RankBy rank_by : {RankBy::blend, RankBy::rating}) {
    options.rank_by = rank_by;
    keep(model.recommend(users, options, additions).score);
  }
  for (const Index user : {new_user / 2, new_user}) {
    for (const Reason& reason : model.explain(user, 0, options.occasion, additions))
      keep({reason.contribution});
  }
  keep({model.log_likelihood(model.ratings(), runtime)});
  keep(model.user_coefficients().values);
  keep(model.item_coefficients().values);
  keep(model.user_precision(0).value);
  keep(model.item_graph(1, runtime).partial_correlation);
  keep(model.own_precisions().difference);
  keep(model.context_effects(runtime).std);
  for (const Role role : {Role::user, Role::item}) {
    keep(model.tastes(role, runtime).own.values);
    // NaN has a meaning in these two, and would equal nothing.
    for (Matrix table : {model.features(role), model.feature_effects(role, runtime)}) {
      std::replace_if(table.values.begin(), table.values.end(), [](double x) { return std::isnan(x); }, 0);
      keep(table.values);
    }
  }
  return all;
}

}  // namespace fuserec::testing
