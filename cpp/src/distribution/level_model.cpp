#include "distribution/level_model.h"

#include <cstring>
#include <utility>

#include "linalg/dense.h"
#include "support/sample.h"

namespace fuserec {
namespace {

constexpr double kPriorRatings = 5;    // Everybody's use of the levels is worth this many of a row's ratings.
constexpr Index kMostTerms = 150'000;  // Examples times levels.
constexpr int kMostSteps = 30;

// Turns logits into chances.
void softmax(double* values, Index n) {
  const double largest = *std::max_element(values, values + n);
  double total = 0;
  for (Index k = 0; k < n; ++k) total += values[k] = std::exp(values[k] - largest);
  for (Index k = 0; k < n; ++k) values[k] /= total;
}

// Newton's method on t, kept within a bracket, as the mean is flat in t far from the solution.
void tilt(const std::vector<double>& logits, const std::vector<double>& levels, double mean,
          double* chances) {
  const Index n = count(levels);
  const double range = levels.back() - levels.front();
  double t = 0, below = -kInfinity, above = kInfinity;
  for (int step = 0; step < 200; ++step) {
    for (Index k = 0; k < n; ++k) chances[k] = logits[k] + t * (levels[k] - mean);
    softmax(chances, n);
    double excess = 0, second_moment = 0;
    for (Index k = 0; k < n; ++k) {
      excess += chances[k] * (levels[k] - mean);
      second_moment += chances[k] * square(levels[k] - mean);
    }
    if (std::abs(excess) <= 1e-13 * range) return;
    (excess > 0 ? above : below) = t;
    const double reach = 2 * std::abs(t) + 2 * n / range;
    t -= std::clamp(excess / std::max(second_moment - square(excess), 1e-300), -reach, reach);
    if (!(t > below && t < above)) t = (below + above) / 2;
    if (!std::isfinite(t)) return;
  }
}

}  // namespace

std::vector<double> levels_of(const Dataset& data) {
  if (!data.discrete) return {};
  std::vector<double> levels;
  // Nearly every value is found in this small cache of those that were seen.
  std::vector<double> seen(256, kNaN);
  for (const double value : data.ratings.value) {
    std::uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    if (std::exchange(seen[bits * 0x9e3779b97f4a7c15 >> 56], value) == value) continue;
    Index place = 0;
    for (const double level : levels) place += level < value;
    if (place < count(levels) && levels[place] == value) continue;
    if (count(levels) == kMostLevels) return {};
    levels.insert(levels.begin() + place, value);
  }
  return levels;
}

LevelModel::LevelModel(const ModelState& model, Execution& execution)
    : data_(*model.data), levels_(levels_of(data_)), prior_count_(size()), weights_(2 * size() + kShared) {
  if (levels_.empty()) return;
  for (const double value : data_.ratings.value)
    prior_count_[level_of(value)] += kPriorRatings / data_.size();
  for (const Role role : {Role::user, Role::item}) {
    const Side& side = role == Role::user ? data_.users : data_.items;
    std::vector<float>& stored = stored_counts_[int(role)];
    stored_at_[int(role)].assign(side.size, -1);
    for (const Index row : side.rated) {
      if (side.ratings.size(row) <= size()) continue;
      const Index place = count(stored);
      stored.resize(place + size());
      count_levels(role, row, &stored[place]);
      stored_at_[int(role)][row] = place;
    }
  }
  weights_[2 * size()] = 1;
  if (!model.factors || size() <= 2) return;  // On two levels, the mean says it all.

  const std::vector<Index> sample = sample_positions(data_.size(), kMostTerms / size());
  std::vector<Example> examples(sample.size());
  execution.for_each(count(sample), 512, [&](Index k, int) {
    const Index r = sample[k], level = level_of(data_.ratings.value[r]);
    float user[kMostLevels], item[kMostLevels];
    count_levels(Role::user, data_.ratings.user[r], user);
    count_levels(Role::item, data_.ratings.item[r], item);
    --user[level];
    --item[level];
    const double mean = model.left_out_mean(r);
    examples[k] = {mean, level, terms(mean, model.std_scale * model.factors->sd[r], user, item)};
  });
  fit(examples, execution);
}

Index LevelModel::level_of(double value) const {
  const Index next = Index(std::lower_bound(levels_.begin(), levels_.end() - 1, value) - levels_.begin());
  return next > 0 && value - levels_[next - 1] < levels_[next] - value ? next - 1 : next;
}

void LevelModel::count_levels(Role role, Index row, float* counts) const {
  const Side& side = role == Role::user ? data_.users : data_.items;
  std::fill_n(counts, size(), 0.0f);
  if (row < 0 || row >= side.size) return;
  if (const Index place = stored_at_[int(role)][row]; place >= 0) {
    std::copy_n(&stored_counts_[int(role)][place], size(), counts);
    return;
  }
  for (const Index* r = side.ratings.begin(row); r != side.ratings.end(row); ++r)
    ++counts[level_of(data_.ratings.value[*r])];
}

// What the shared weights multiply, level by level.
std::vector<float> LevelModel::terms(double mean, double sd, const float* user_counts,
                                     const float* item_counts) const {
  const auto activity = [&](const float* counts) {
    return std::log1p(std::accumulate(counts, counts + size(), 0.0f)) / 4;
  };
  const float user_activity = activity(user_counts), item_activity = activity(item_counts);
  std::vector<float> all;
  all.reserve(kShared * size());
  for (Index k = 0; k < size(); ++k) {
    const float d_squared = float(std::min(square((levels_[k] - mean) / sd), 1e6));
    const float user = std::log1p(user_counts[k] / float(prior_count_[k])),
                item = std::log1p(item_counts[k] / float(prior_count_[k]));
    all.insert(all.end(), {-d_squared / 2, -std::sqrt(1 + d_squared), user, user * user_activity, item,
                           item * item_activity});
  }
  return all;
}

void LevelModel::write_logits(double mean, const std::vector<float>& terms, double* logits) const {
  for (Index k = 0; k < size(); ++k) {
    logits[k] = weights_[k] + weights_[size() + k] * place_of(mean);
    for (Index t = 0; t < kShared; ++t) logits[k] += weights_[2 * size() + t] * terms[kShared * k + t];
  }
}

// Of minus the log of the chance of the example's level, which it returns. Only the lower triangle is
// written.
double LevelModel::add_derivatives(const Example& example, std::vector<double>& gradient,
                                   Matrix& hessian) const {
  double chances[kMostLevels], expected[2 * kMostLevels + kShared] = {};
  write_logits(example.mean, example.terms, chances);
  softmax(chances, size());
  for (Index k = 0; k < size(); ++k) {
    Index index[2 + kShared] = {k, size() + k};
    double x[2 + kShared] = {1, place_of(example.mean)};
    std::iota(index + 2, index + 2 + kShared, 2 * size());
    std::copy_n(&example.terms[kShared * k], kShared, x + 2);
    for (Index a = 0; a < 2 + kShared; ++a) {
      expected[index[a]] += chances[k] * x[a];
      gradient[index[a]] += (chances[k] - (k == example.level)) * x[a];
      for (Index b = 0; b <= a; ++b) hessian(index[a], index[b]) += chances[k] * x[a] * x[b];
    }
  }
  for (Index a = 0; a < hessian.rows; ++a) {
    for (Index b = 0; b <= a; ++b) hessian(a, b) -= expected[a] * expected[b];
  }
  return -std::log(std::max(chances[example.level], 1e-300));
}

// Newton's method under a standard normal prior around the first weights. It starts from the levels' overall
// shares, where no chance is near zero. A step that does not help is halved.
void LevelModel::fit(const std::vector<Example>& examples, Execution& execution) {
  const Index n = count(weights_);
  const std::vector<double> prior = weights_;
  std::fill(weights_.begin(), weights_.end(), 0);
  for (Index k = 0; k < size(); ++k) weights_[k] = std::log(prior_count_[k]);
  std::vector<double> best = weights_;
  double best_loss = kInfinity;
  for (int step = 0; step < kMostSteps; ++step) {
    execution.poll();
    std::vector<double> gradient(n);
    Matrix hessian(n, n);
    double loss = 0;
    for (const Example& example : examples) loss += add_derivatives(example, gradient, hessian);
    for (Index a = 0; a < n; ++a) {
      loss += square(weights_[a] - prior[a]) / 2;
      gradient[a] += weights_[a] - prior[a];
      hessian(a, a) += 1;
      for (Index b = 0; b < a; ++b) hessian(b, a) = hessian(a, b);
    }
    if (!(loss < best_loss)) {
      for (Index a = 0; a < n; ++a) weights_[a] = (weights_[a] + best[a]) / 2;
      continue;
    }
    best = weights_;
    best_loss = loss;
    if (std::isnan(invert_positive_definite(hessian.row(0), n))) break;
    double expected_gain = 0;
    for (Index a = 0; a < n; ++a) {
      const double change = dot(hessian.row(a), gradient.data(), n);
      weights_[a] -= change;
      expected_gain += change * gradient[a] / 2;
    }
    if (expected_gain < 1e-4 * count(examples)) break;
  }
  weights_ = best;
}

void LevelModel::predict(double mean, double sd, const float* user_counts, const float* item_counts,
                         double* chances) const {
  if (size() == 1) {
    *chances = 1;
    return;
  }
  mean = std::clamp(mean, levels_.front(), levels_.back());
  std::vector<double> logits(size());
  write_logits(mean, terms(mean, sd, user_counts, item_counts), logits.data());
  tilt(logits, levels_, mean, chances);
}

}  // namespace fuserec
