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
constexpr std::size_t kNewcomerRatings = 20;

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

// Over users from all through the model.
template <class Request>
double median_milliseconds(const Model& model, Request request) {
  std::vector<double> times;
  for (std::int64_t k = 0; k < kRequests; ++k) {
    Stopwatch watch;
    request(Index(k * model.n_users() / kRequests));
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

// A new user, who gives the ratings of the fit's first rows.
Additions newcomer(const Model& model, const Ratings& train) {
  const std::size_t n = std::min(kNewcomerRatings, train.value.size());
  Additions additions{Matrix(1, 0), {}, {}};
  additions.history.user.assign(n, model.n_users());
  additions.history.item.assign(train.item.begin(), train.item.begin() + n);
  additions.history.value.assign(train.value.begin(), train.value.begin() + n);
  return additions;
}

void measure_lists(const Model& model, const Ratings& train, const Runtime& runtime, Figures& figures) {
  RecommendOptions options;
  options.runtime = runtime;
  std::vector<Index> everyone(model.n_users());
  std::iota(everyone.begin(), everyone.end(), 0);
  const Additions additions = newcomer(model, train);
  const auto known = [&](Index user) { model.recommend({user}, options); };
  const auto folded = [&](Index) { model.recommend({model.n_users()}, options, additions); };

  Stopwatch watch;
  known(0);
  figures.emplace_back("recommend_first_s", watch.lap());
  model.recommend(everyone, options);
  figures.emplace_back("recommend_all_s", watch.lap());
  figures.emplace_back("recommend_one_ms", median_milliseconds(model, known));
  figures.emplace_back("fold_in_ms", median_milliseconds(model, folded));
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
  measure_predictions(model, work.test, options.runtime, figures);
  if (!fit_only) {
    measure_lists(model, work.train.ratings, options.runtime, figures);
    measure_files(model, figures);
  }
  figures.emplace_back("peak_mb", peak_megabytes());
  return figures;
}

}  // namespace fuserec::bench
