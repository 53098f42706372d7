// Restricted maximum likelihood on a sample of users, by pattern search.
//
// The user's offset has already taken the mean out of their residuals, which would pass for a negative
// correlation. So each user has a free constant, which is integrated out: a second filter runs on a series of
// ones, with the same gains. Gaps are measured in their own median, so the unit of time does not matter.
#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "time/time_model.h"

namespace fuserec {
namespace {

constexpr Index kSample = 40'000;  // Ratings.
constexpr Index kLongestSeries = 1'000;
constexpr float kLargestResidual = 5;
constexpr double kEvidence = 12;        // The drop in deviance that a process must bring to be kept.
constexpr double kMostVariance = 0.45;  // Of each process.
constexpr int kMostRounds = 12;

struct Step {
  float gap;  // Since the rating before.
  float residual;
};
using Series = std::vector<Step>;

struct Sample {
  std::vector<Series> users;
  double unit = 1;
};

Sample draw_sample(const Dataset& data, const std::vector<float>& residual) {
  const std::vector<double>& time = data.ratings.time;
  std::vector<std::vector<Index>> rows;
  std::vector<double> gaps;
  const auto is_timed = [&](Index r) { return !std::isnan(time[r]); };
  const auto usable = [&](Index user) {
    const Index n =
        Index(std::count_if(data.users.ratings.begin(user), data.users.ratings.end(user), is_timed));
    return n < 2 ? 0 : std::min(n, kLongestSeries);
  };
  double total = 0, due = 0;
  for (const Index user : data.users.rated) total += usable(user);
  for (const Index user : data.users.rated) {
    if (usable(user) == 0 || (due += kSample / total) < 1) continue;
    due -= 1;
    std::vector<Index>& own = rows.emplace_back();
    std::copy_if(data.users.ratings.begin(user), data.users.ratings.end(user), std::back_inserter(own),
                 is_timed);
    std::stable_sort(own.begin(), own.end(), [&](Index a, Index b) { return time[a] < time[b]; });
    own.resize(usable(user));
    for (Index k = 1; k < count(own); ++k) {
      if (const double gap = time[own[k]] - time[own[k - 1]]; gap > 0 && gap < kInfinity) gaps.push_back(gap);
    }
  }
  Sample sample;
  std::nth_element(gaps.begin(), gaps.begin() + gaps.size() / 2, gaps.end());
  if (!gaps.empty()) sample.unit = gaps[gaps.size() / 2];
  for (const std::vector<Index>& own : rows) {
    Series& series = sample.users.emplace_back();
    for (Index k = 0; k < count(own); ++k) {
      const double gap = k > 0 ? (time[own[k]] - time[own[k - 1]]) / sample.unit : 0;
      series.push_back(
          {float(std::min(gap, 1e30)), std::clamp(residual[own[k]], -kLargestResidual, kLargestResidual)});
    }
  }
  return sample;
}

struct Likelihood {
  double squares = 0, log_determinant = 0, freedom = 0;

  void operator+=(const Likelihood& other) {
    squares += other.squares;
    log_determinant += other.log_determinant;
    freedom += other.freedom;
  }
  // With the overall variance at its best value.
  double deviance() const { return freedom * std::log(squares + 1e-9 * freedom) + log_determinant; }
};

Likelihood filter(const Series& series, const TimeModel& model) {
  const MoodWeights weights{std::sqrt(model.mood_variance), std::sqrt(model.drift_variance)};
  const float mood_rate = float(-1 / model.mood_scale), drift_rate = float(-1 / model.drift_scale);
  MoodState state, of_ones;
  double squares = 0, cross = 0, ones = 0, determinant = 1, log_determinant = 0;
  for (const Step& step : series) {
    const double mood = std::exp(std::max(step.gap * mood_rate, -30.0f)),
                 drift = std::exp(std::max(step.gap * drift_rate, -30.0f));
    state = state.decayed(mood, drift);
    MoodState twin = state;
    twin.mood = mood * of_ones.mood;
    twin.drift = drift * of_ones.drift;
    const double variance = weights.variance(state), precision = 1 / variance;
    const double error = step.residual - weights.mean(state), one = 1 - weights.mean(twin);
    squares += error * error * precision;
    cross += error * one * precision;
    ones += one * one * precision;
    if ((determinant *= variance) < 1e-200) log_determinant += std::log(std::exchange(determinant, 1.0));
    state = weights.observe(state, step.residual);
    of_ones = weights.observe(twin, 1);
  }
  return {std::max(squares - square(cross) / ones, 0.0), log_determinant + std::log(determinant * ones),
          count(series) - 1.0};
}

class Search {
 public:
  Search(const Sample& sample, Execution& execution) : sample_(sample), execution_(execution) {}

  TimeModel run() {
    offer({});
    for (const bool drift : {false, true}) {
      const TimeModel simpler = best_;
      const double to_beat = deviance_ - kEvidence;
      deviance_ = kInfinity;
      for (const double ratio : {1.0, 8.0, 64.0, 512.0, 4096.0}) {
        const double half = simpler.mood_variance / 2;
        offer(drift ? TimeModel{half, simpler.mood_scale / 4, half, simpler.mood_scale * 4 * ratio}
                    : TimeModel{0.05, ratio, 0, 1});
      }
      refine(drift);
      if (deviance_ > to_beat) return simpler;
    }
    return best_;
  }

 private:
  bool offer(const TimeModel& model) {
    if (std::max(model.mood_variance, model.drift_variance) > kMostVariance) return false;
    const double deviance =
        execution_
            .sum(count(sample_.users), 32, [&](Index k, int) { return filter(sample_.users[k], model); })
            .deviance();
    if (!(deviance < deviance_ - 0.5)) return false;
    best_ = model;
    deviance_ = deviance;
    return true;
  }

  // Multiplies or divides one parameter at a time for as long as that helps.
  void refine(bool drift) {
    constexpr std::array kParameters{&TimeModel::mood_variance, &TimeModel::mood_scale,
                                     &TimeModel::drift_variance, &TimeModel::drift_scale};
    std::array factors{1.3, 2.0, 1.3, 2.0};
    const auto move = [&](int k) {
      TimeModel model = best_;
      model.*kParameters[k] *= factors[k];
      return offer(model);
    };
    bool moved = true;
    for (int round = 0; moved && round < kMostRounds; ++round) {
      moved = false;
      for (int k = 0; k < (drift ? 4 : 2); ++k) moved |= move(k) || (factors[k] = 1 / factors[k], move(k));
    }
  }

  const Sample& sample_;
  Execution& execution_;
  TimeModel best_;
  double deviance_ = kInfinity;
};

}  // namespace

TimeModel fit_time(const Dataset& data, const std::vector<float>& residual, Execution& execution) {
  if (data.ratings.time.empty()) return {};
  const Sample sample = draw_sample(data, residual);
  if (sample.users.empty()) return {};
  TimeModel model = Search(sample, execution).run();
  model.mood_scale *= sample.unit;
  model.drift_scale *= sample.unit;
  model.absorbed = 1;
  return model;
}

}  // namespace fuserec
