// Fits and predictions against closed forms and planted structure.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "harness.h"
#include "samples.h"

namespace fuserec::testing {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();

Options least_squares(double user_fusion) {
  Options options;
  options.n_factors = 0;
  options.precision = Precision::identity;
  options.penalties.user_fusion = user_fusion;
  options.penalties.item_fusion = kInfinite;
  options.tol = 1e-9;
  return options;
}

TEST_CASE(full_fusion_gives_the_least_squares_line) {
  Data data = planted(20, 15).data;
  data.user_features = {};
  data.item_features.values.resize(15);
  data.item_features.cols = 1;
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (std::size_t r = 0; r < data.ratings.value.size(); ++r) {
    const double feature = data.item_features(data.ratings.item[r], 0), rating = data.ratings.value[r];
    n += 1, x += feature, y += rating, xx += feature * feature, xy += feature * rating;
  }
  const double slope = (n * xy - x * y) / (n * xx - x * x), intercept = (y - slope * x) / n;

  const Predictions predicted = fit(data, least_squares(kInfinite)).predict(data.ratings);
  for (std::size_t r = 0; r < predicted.mean.size(); ++r) {
    CHECK(near(predicted.mean[r], intercept + slope * data.item_features(data.ratings.item[r], 0)));
  }
}

// The objective is 1/2 sum (rating - beta_user)^2 + weight/2 |beta_0 - beta_1|, with two ratings each.
TEST_CASE(fusion_pulls_two_users_means_together_by_a_quarter_of_its_weight_until_they_meet) {
  Data data;
  data.standardize = false;
  data.ratings.user = {0, 0, 1, 1};
  data.ratings.item = {0, 1, 0, 1};
  data.ratings.value = {0.5, 1.5, 4, 6};
  for (const double weight : {0.0, 2.0, 7.0, 9.0}) {
    const Model model = fit(data, least_squares(weight));
    const double low = std::min(1 + weight / 4, 3.0), high = 6 - low;
    CHECK(model.summary().status == Status::converged);
    CHECK(near(model.user_coefficients()(0, 0), low));
    CHECK(near(model.user_coefficients()(1, 0), high));
    CHECK(near(model.summary().objective, 1.25 + 2 * std::pow(low - 1, 2) + weight / 2 * (high - low)));
  }
}

// Fusion is strong enough that no item can be fitted exactly, so the published objective has a minimum.
TEST_CASE(the_two_solvers_reach_the_same_objective) {
  const PreparedData data = planted(12, 4).data;
  Options options;
  options.n_factors = 0;
  options.precision_prior = 0;
  options.penalties = {20, 20, 0.5, 0.3, {}};
  options.runtime.threads = 1;
  const double fast = fit(data, options).summary().objective;
  options.solver = Solver::admm;
  CHECK(near(fit(data, options).summary().objective, fast, 1e-3));
}

TEST_CASE(the_defaults_find_planted_tastes_and_say_how_sure_they_are) {
  const Sample sample = planted(100, 50);
  const Predictions predicted = fit(sample.data).predict(sample.held_out, {true, true, true, {}});
  const double n = double(predicted.mean.size());
  double squares = 0, covered = 0;
  for (std::size_t r = 0; r < predicted.mean.size(); ++r) {
    const double error = sample.held_out.value[r] - predicted.mean[r];
    squares += error * error;
    covered += std::abs(error) < 1.645 * predicted.std[r];
  }
  CHECK(std::sqrt(squares / n) < 1.2 * kNoiseSd);
  CHECK(std::abs(covered / n - 0.9) < 0.05);
}

TEST_CASE(every_kind_of_fit_gives_finite_answers) {
  for (const Options& options : kinds_of_fit()) {
    const std::vector<double> answers = use_everything(fit(with_everything(20, 12), options));
    CHECK(std::all_of(answers.begin(), answers.end(), [](double value) { return std::isfinite(value); }));
  }
}

TEST_CASE(a_list_by_rating_is_the_sorted_predictions_of_the_unseen_items) {
  const Sample sample = planted(30, 40);
  const Model model = fit(sample.data);
  const Predictions predicted = model.predict(sample.held_out, {false, true, false, {}});
  RecommendOptions options;
  options.n = 3;
  options.rank_by = RankBy::rating;
  for (Index user = 0; user < model.n_users(); ++user) {
    std::vector<std::pair<double, Index>> unseen;
    for (std::size_t r = 0; r < predicted.mean.size(); ++r) {
      if (sample.held_out.user[r] == user) unseen.emplace_back(-predicted.mean[r], sample.held_out.item[r]);
    }
    std::sort(unseen.begin(), unseen.end());
    const Recommendations top = model.recommend({user}, options);
    CHECK(top.item.size() == std::min<std::size_t>(options.n, unseen.size()));
    for (std::size_t k = 0; k < top.item.size(); ++k) CHECK(top.item[k] == unseen[k].second);
  }
}

TEST_CASE(bad_input_throws) {
  const auto refused_after = [](void (*spoil)(Data&, Options&)) {
    Data data = planted(6, 5).data;
    Options options;
    spoil(data, options);
    return throws<std::invalid_argument>([&] { fit(data, options); });
  };
  CHECK(!refused_after([](Data&, Options&) {}));
  CHECK(refused_after([](Data& data, Options&) { data.ratings = {}; }));
  CHECK(refused_after([](Data& data, Options&) { data.ratings.value[2] = kInfinite; }));
  CHECK(refused_after([](Data& data, Options&) { data.ratings.item[2] = -1; }));
  CHECK(refused_after([](Data& data, Options&) { data.ratings.item.pop_back(); }));
  CHECK(refused_after([](Data& data, Options&) { data.item_features.values.pop_back(); }));
  CHECK(refused_after([](Data& data, Options&) { data.item_sparse.values = {1, 1, {0, 1}, {0}, {1}}; }));
  CHECK(refused_after(
      [](Data& data, Options&) { data.item_sparse = {{5, 2, {0, 0, 0, 0, 0, 0}, {}, {}}, {3}}; }));
  CHECK(refused_after([](Data&, Options& options) { options.penalties.sparsity = -1; }));
}

TEST_CASE(an_index_past_the_models_throws) {
  const Model model = fit(planted(6, 5).data);
  CHECK_THROWS(std::invalid_argument, model.predict({{6}, {0}, {}, {}}));
  CHECK_THROWS(std::invalid_argument, model.user_precision(-1));
}

TEST_CASE(the_cpu_level_is_no_wider_than_the_one_asked_for) {
  const char* variable = std::getenv("FUSEREC_CPU_LEVEL");
  const std::string asked = variable != nullptr && *variable != '\0' ? variable : "avx512";
  const std::vector<std::string> levels{"baseline", "avx2", "avx512"};
  const auto place = [&](const std::string& level) {
    return std::find(levels.begin(), levels.end(), level) - levels.begin();
  };
  CHECK(place(build_info().cpu_level) <= place(asked));
}

}  // namespace
}  // namespace fuserec::testing
