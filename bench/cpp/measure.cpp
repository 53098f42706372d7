#include "measure.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>

#include "fuserec/fuserec.h"

#ifndef _WIN32
#include <sys/resource.h>
#endif

namespace fuserec::bench {
namespace {

namespace fs = std::filesystem;

constexpr Index kRequests = 101;
constexpr std::size_t kNewcomerRows = 20;

class Stopwatch {
 public:
  // The seconds since the last lap.
  double lap() {
    const Clock::time_point before = std::exchange(last_, Clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

// Over indices from all through [0, n).
template <class Request>
double median_milliseconds(Index n, Request request) {
  std::vector<double> times;
  for (std::int64_t k = 0; k < kRequests; ++k) {
    Stopwatch watch;
    request(Index(k * n / kRequests));
    times.push_back(1e3 * watch.lap());
  }
  std::sort(times.begin(), times.end());
  return times[kRequests / 2];
}

Model measure_fit(const Data& train, const Options& options, Figures& figures) {
  Stopwatch watch;
  const PreparedData data(train);
  const double prepare = watch.lap();
  const Model model = fit(data, options);
  const Summary& summary = model.summary();
  figures.insert(figures.end(), {{"fit_s", prepare + watch.lap()}, {"fit.prepare_s", prepare}});
  for (const Phase& phase : summary.phases) figures.emplace_back("fit." + phase.name + "_s", phase.seconds);
  if (!model.inputs().has_ratings) return model;
  figures.insert(figures.end(), {{"n_factors", summary.n_factors},
                                 {"iterations", summary.n_iter},
                                 {"converged", summary.status == Status::converged},
                                 {"objective", summary.objective}});
  return model;
}

void measure_predictions(const Model& model, const Ratings& test, const Runtime& runtime, Figures& figures) {
  Stopwatch watch;
  const Predictions predicted = model.predict(test, {true, true, true, runtime});
  const double seconds = watch.lap();
  if (test.value.size() != test.user.size()) throw std::invalid_argument("not every test pair has a rating");
  double squares = 0;
  for (std::size_t r = 0; r < test.value.size(); ++r)
    squares += std::pow(predicted.mean[r] - test.value[r], 2);
  figures.insert(figures.end(), {{"rmse", std::sqrt(squares / test.value.size())}, {"predict_s", seconds}});
}

// The first call of each kind also builds what later ones share.
void measure_insight(const Model& model, const Ratings& test, const Runtime& runtime, Figures& figures) {
  Stopwatch watch;
  model.item_graph(0.05, runtime);
  figures.emplace_back("item_graph_s", watch.lap());
  try {
    model.predict_distribution(test, {false, true, true, runtime});
    figures.emplace_back("distribution_s", watch.lap());
  } catch (const std::invalid_argument&) {  // The scale has no levels.
    figures.emplace_back("distribution_s", NAN);
  }
}

// A new user, who gives the fit's first rows.
Additions newcomer(const Model& model, const Data& train) {
  const bool rated = model.inputs().has_ratings;
  const std::vector<Index>& items = rated ? train.ratings.item : train.events.item;
  const std::size_t n = std::min(kNewcomerRows, items.size());
  Additions additions{Matrix(1, 0), {}, {}};
  Pairs& rows = rated ? static_cast<Pairs&>(additions.history) : additions.events;
  rows.user.assign(n, model.n_users());
  rows.item.assign(items.begin(), items.begin() + n);
  if (rated) additions.history.value.assign(train.ratings.value.begin(), train.ratings.value.begin() + n);
  return additions;
}

// The mean, over users with test rows, of the share of those that are in their list.
double recall(const Recommendations& lists, const Pairs& test, Index n_users) {
  std::vector<double> wanted(n_users), found(n_users);
  for (std::size_t r = 0; r < test.user.size(); ++r) {
    const Index user = test.user[r];
    if (user < 0 || user >= n_users) continue;
    const auto [first, last] = std::equal_range(lists.user.begin(), lists.user.end(), user);
    const auto items = lists.item.begin() + (first - lists.user.begin());
    found[user] += double(std::count(items, items + (last - first), test.item[r]));
    ++wanted[user];
  }
  double total = 0, n = 0;
  for (Index user = 0; user < n_users; ++user) {
    total += found[user] / std::max(wanted[user], 1.0);
    n += wanted[user] > 0;
  }
  return total / n;
}

std::vector<Index> all_of(Index n) {
  std::vector<Index> indices(n);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

void measure_lists(const Model& model, const Workload& work, const Runtime& runtime, Figures& figures) {
  RecommendOptions options;
  options.runtime = runtime;
  RecommendOptions with_reasons = options;
  with_reasons.reasons = true;
  const Additions additions = newcomer(model, work.train);
  const auto known = [&](Index user) { model.recommend({user}, options); };
  const auto folded = [&](Index) { model.recommend({model.n_users()}, options, additions); };
  const auto reasoned = [&](Index user) { model.recommend({user}, with_reasons); };
  const auto similar = [&](Index item) { model.similar_items({item}, 10, {}, runtime); };

  Stopwatch watch;
  known(0);
  figures.emplace_back("recommend_first_s", watch.lap());
  model.similar_items(all_of(model.n_items()), 10, {}, runtime);
  figures.emplace_back("similar_all_s", watch.lap());
  const Recommendations lists = model.recommend(all_of(model.n_users()), options);
  figures.emplace_back("recommend_all_s", watch.lap());
  figures.emplace_back("recall", recall(lists, work.test, model.n_users()));
  figures.emplace_back("recommend_one_ms", median_milliseconds(model.n_users(), known));
  figures.emplace_back("reasons_one_ms", median_milliseconds(model.n_users(), reasoned));
  figures.emplace_back("similar_one_ms", median_milliseconds(model.n_items(), similar));
  figures.emplace_back("fold_in_ms", median_milliseconds(model.n_users(), folded));
}

// Takes in every tenth test row that is of a known user and item.
void measure_update(const Model& model, const Ratings& test, const Options& options, Figures& figures) {
  Batch batch;
  const bool rated = model.inputs().has_ratings;
  Pairs& rows = rated ? static_cast<Pairs&>(batch.ratings) : batch.events;
  for (std::size_t r = 0; r < test.user.size(); r += 10) {
    if (test.user[r] < 0 || test.item[r] < 0) continue;
    rows.user.push_back(test.user[r]);
    rows.item.push_back(test.item[r]);
    if (!test.time.empty()) rows.time.push_back(test.time[r]);
    if (rated) batch.ratings.value.push_back(test.value[r]);
  }
  Stopwatch watch;
  update(model, batch, options).prepare_lists(options.runtime);
  figures.emplace_back("update_s", watch.lap());
}

void measure_files(const Model& model, Figures& figures) {
  const fs::path path =
      fs::temp_directory_path() / ("fuserec-bench-" + std::to_string(std::random_device()()));
  Stopwatch watch;
  save(path, {model});
  figures.emplace_back("save_s", watch.lap());
  const SavedModel loaded = load(path);
  figures.emplace_back("load_s", watch.lap());
  figures.emplace_back("file_mb", fs::file_size(path) / 1e6);
  fs::remove(path);
}

double peak_megabytes() {
#ifdef _WIN32
  return NAN;
#else
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return usage.ru_maxrss / 1e6;
#else
  return usage.ru_maxrss * 1024 / 1e6;
#endif
#endif
}

}  // namespace

Figures measure(const Workload& work, const Options& options, bool fit_only) {
  Figures figures{{"threads", options.runtime.threads}};
  const Model model = measure_fit(work.train, options, figures);
  const bool rated = model.inputs().has_ratings;
  if (rated) measure_predictions(model, work.test, options.runtime, figures);
  if (!fit_only) {
    if (rated) measure_insight(model, work.test, options.runtime, figures);
    measure_lists(model, work, options.runtime, figures);
    measure_update(model, work.test, options, figures);
    measure_files(model, figures);
  }
  figures.emplace_back("peak_mb", peak_megabytes());
  return figures;
}

}  // namespace fuserec::bench
