// The choice model against dense formulas and planted structure.
#include <cmath>
#include <random>

#include "choices/choice_model.h"
#include "harness.h"
#include "model/state.h"
#include "samples.h"

namespace fuserec::testing {
namespace {

// User u chooses half of the items that are odd or even as u is, and a tenth of the others.
Data two_camps(Index n_users, Index n_items) {
  std::mt19937 random(0);
  Data data;
  for (Index user = 0; user < n_users; ++user) {
    for (Index item = 0; item < n_items; ++item) {
      if (random() % 10 >= (user % 2 == item % 2 ? 5u : 1u)) continue;
      data.events.user.push_back(user);
      data.events.item.push_back(item);
    }
  }
  return data;
}

// G = X'WX, as in choices/item_precision.h.
Matrix weighted_gram(const Events& events, Index n_users, Index n_items) {
  std::vector<std::vector<Index>> items(n_users);
  for (Index row = 0; row < count(events.user); ++row) items[events.user[row]].push_back(events.item[row]);
  double total = 0;
  for (const auto& own : items) total += std::pow(count(own), 0.6);
  Matrix gram(n_items, n_items);
  for (const auto& own : items) {
    for (const Index a : own) {
      for (const Index b : own) gram(a, b) += std::pow(count(own), -0.4) * count(events.user) / total;
    }
  }
  return gram;
}

TEST_CASE(each_items_weights_solve_its_ridge_regression_on_the_others) {
  constexpr Index kUsers = 400, kItems = 40;
  const Data data = two_camps(kUsers, kItems);
  const Model model = fit(data);
  const SparseMatrix& weights = model.state().choices.share([] { return nullptr; })->signals.precision;
  const Matrix gram = weighted_gram(data.events, kUsers, kItems);
  Matrix fitted(kItems, kItems);  // (G + ridge) B
  for (Index l = 0; l < kItems; ++l) {
    const SparseRow row = row_of(weights, l);
    CHECK(row.size == kItems - 1);
    for (Index k = 0; k < row.size; ++k) {
      for (Index a = 0; a < kItems; ++a) fitted(a, row.column[k]) += gram(a, l) * row.value[k];
      fitted(l, row.column[k]) += (30 + 0.6 * gram(l, l)) * row.value[k];
    }
  }
  for (Index j = 0; j < kItems; ++j) {
    double error = 0, size = 0;
    for (Index l = 0; l < kItems; ++l) {
      if (l == j) continue;
      error += square(fitted(l, j) - gram(l, j));
      size += square(gram(l, j));
    }
    CHECK(error < square(0.02) * size);
  }
}

TEST_CASE(dense_features_place_a_new_item_if_there_are_no_words) {
  Data data = two_camps(200, 40);
  data.item_features = Matrix(40, 1);
  for (Index item = 0; item < 40; ++item) data.item_features(item, 0) = item % 2;
  const Model model = fit(data);
  Additions additions;
  additions.item_features = Matrix(2, 1);
  additions.item_features(1, 0) = 1;
  RecommendOptions options;
  options.n = 1;
  options.candidates = {40, 41};
  const Recommendations lists = model.recommend({0, 1, 2, 3}, options, additions);
  CHECK(lists.item == std::vector<Index>({40, 41, 40, 41}));
  CHECK(lists.prediction.empty());
  for (const Index item : model.similar_items({41}, 10, additions).similar_item) CHECK(item % 2 == 1);
}

TEST_CASE(a_cancelled_first_list_leaves_the_choice_model_to_the_next) {
  Data data = two_camps(4000, 200);
  data.ratings = {data.events, std::vector<double>(data.events.user.size(), 1)};
  data.events = {};
  Options quick;
  quick.effort = Effort::quick;
  quick.n_factors = 1;
  const Model model = fit(data, quick);
  CHECK(model.state().choices.share([] { return nullptr; }) == nullptr);
  CHECK_THROWS(Cancelled, model.prepare_lists({1, [](const Progress&) { return false; }}));
  CHECK(model.recommend({0}).score == fit(data, quick).recommend({0}).score);
}

TEST_CASE(bad_events_and_words_throw) {
  const auto fit_with = [](auto change) {
    Data data = events_only(5, 4);
    change(data);
    fit(data);
  };
  CHECK_THROWS(std::invalid_argument, fit_with([](Data& data) { data.events.item[0] = -1; }));
  CHECK_THROWS(std::invalid_argument, fit_with([](Data& data) { data.events.count[0] = -1; }));
  CHECK_THROWS(std::invalid_argument, fit_with([](Data& data) { data.events.count.pop_back(); }));
  CHECK_THROWS(std::invalid_argument, fit_with([](Data& data) { data.item_words.column[0] = 3; }));
  CHECK_THROWS(std::invalid_argument, fit_with([](Data& data) { data.item_words.start.pop_back(); }));
  CHECK_THROWS(std::invalid_argument, fit(events_only(5, 4)).predict({{0}, {0}, {}, {}}));
}

}  // namespace
}  // namespace fuserec::testing
