// Fits and predictions against closed forms and planted structure.
#include <doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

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

TEST_CASE("full fusion gives the least-squares line") {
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
    CHECK(predicted.mean[r] ==
          doctest::Approx(intercept + slope * data.item_features(data.ratings.item[r], 0)));
  }
}

// The objective is 1/2 sum (rating - beta_user)^2 + weight/2 |beta_0 - beta_1|, with two ratings each.
TEST_CASE("fusion pulls two users' means together by a quarter of its weight, until they meet") {
  Data data;
  data.standardize = false;
  data.ratings.user = {0, 0, 1, 1};
  data.ratings.item = {0, 1, 0, 1};
  data.ratings.value = {0.5, 1.5, 4, 6};
  for (const double weight : {0.0, 2.0, 7.0, 9.0}) {
    const Model model = fit(data, least_squares(weight));
    const double low = std::min(1 + weight / 4, 3.0), high = 6 - low;
    CHECK(model.summary().status == Status::converged);
    CHECK(model.user_coefficients()(0, 0) == doctest::Approx(low));
    CHECK(model.user_coefficients()(1, 0) == doctest::Approx(high));
    CHECK(model.summary().objective ==
          doctest::Approx(1.25 + 2 * std::pow(low - 1, 2) + weight / 2 * (high - low)));
  }
}

// Fusion is strong enough that no item can be fitted exactly, so the published objective has a minimum.
TEST_CASE("the two solvers reach the same objective") {
  const PreparedData data = planted(12, 4).data;
  Options options;
  options.n_factors = 0;
  options.precision_prior = 0;
  options.penalties = {20, 20, 0.5, 0.3, {}};
  options.runtime.threads = 1;
  const double fast = fit(data, options).summary().objective;
  options.solver = Solver::admm;
  CHECK(fit(data, options).summary().objective == doctest::Approx(fast).epsilon(1e-3));
}

TEST_CASE("the defaults find planted tastes, and say how sure they are") {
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

TEST_CASE("every kind of fit gives finite answers") {
  for (const Options& options : kinds_of_fit()) {
    const std::vector<double> answers = use_everything(fit(with_everything(20, 12), options));
    CHECK(std::all_of(answers.begin(), answers.end(), [](double value) { return std::isfinite(value); }));
  }
}

TEST_CASE("a list by rating is the sorted predictions of the unseen items") {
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
    REQUIRE(top.item.size() == std::min<std::size_t>(options.n, unseen.size()));
    for (std::size_t k = 0; k < top.item.size(); ++k) CHECK(top.item[k] == unseen[k].second);
  }
}

TEST_CASE("bad input throws") {
  Data data = planted(6, 5).data;
  Options options;
  SUBCASE("no ratings") { data.ratings = {}; }
  SUBCASE("an infinite rating") { data.ratings.value[2] = kInfinite; }
  SUBCASE("a negative index") { data.ratings.item[2] = -1; }
  SUBCASE("columns of different lengths") { data.ratings.item.pop_back(); }
  SUBCASE("a matrix short of values") { data.item_features.values.pop_back(); }
  SUBCASE("a negative penalty") { options.penalties.sparsity = -1; }
  CHECK_THROWS_AS(fit(data, options), std::invalid_argument);
}

TEST_CASE("an index past the model's throws") {
  const Model model = fit(planted(6, 5).data);
  CHECK_THROWS_AS(model.predict({{6}, {0}, {}, {}}), std::invalid_argument);
  CHECK_THROWS_AS(model.user_precision(-1), std::invalid_argument);
}

TEST_CASE("the CPU level is no wider than the one asked for") {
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
