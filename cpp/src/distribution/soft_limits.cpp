#include "distribution/soft_limits.h"

#include <algorithm>
#include <cmath>

#include "support/sample.h"

namespace fuserec {
namespace {

constexpr double kDeepest = -20;  // As a log. Nearer to an end, rounding would reach it.
constexpr Index kSample = 50'000;
constexpr int kSteps = 4;
constexpr double kPriorPrecision = 400;  // The slope and the intercept are expected within 0.05 of 1 and 0.

// It falls from 1 with slope -1. It is a power, as an exponential would soon claim certainty.
double tail(double depth) { return 1 / square(1 + std::min(depth, 1e4) / 2); }

double log_odds(const SoftLimits& limits, double value) {
  return std::log((value - limits.low) / (limits.high - value));
}
double logistic(double x) { return 1 / (1 + std::exp(-std::clamp(x, kDeepest, -kDeepest))); }

// A logistic regression of the ratings on the log odds of their leave-one-out predictions, by Newton's
// method.
void calibrate_odds(const Dataset& data, const FactorModel& factors, SoftLimits& limits) {
  std::vector<std::pair<double, bool>> examples;
  for (const Index r : sample_positions(data.size(), kSample)) {
    const double value = data.ratings.value[r];
    examples.emplace_back(log_odds(limits, limits(value - factors.residual[r])),
                          2 * value > limits.low + limits.high);
  }
  for (int step = 0; step < kSteps; ++step) {
    double by_slope = kPriorPrecision * (limits.slope - 1), by_intercept = kPriorPrecision * limits.intercept;
    double xx = kPriorPrecision, x1 = 0, ones = kPriorPrecision;
    for (const auto& [x, is_high] : examples) {
      const double chance = logistic(limits.intercept + limits.slope * x), weight = chance * (1 - chance);
      by_slope += (chance - is_high) * x;
      by_intercept += chance - is_high;
      xx += weight * x * x;
      x1 += weight * x;
      ones += weight;
    }
    const double determinant = xx * ones - x1 * x1;
    limits.slope = std::max(limits.slope - (ones * by_slope - x1 * by_intercept) / determinant, 0.5);
    limits.intercept -= (xx * by_intercept - x1 * by_slope) / determinant;
  }
}

}  // namespace

double SoftLimits::operator()(double value) const {
  if (low_margin > 0 && value < low + low_margin) {
    value = low + low_margin * tail(1 - (value - low) / low_margin);
  } else if (high_margin > 0 && value > high - high_margin) {
    value = high - high_margin * tail(1 - (high - value) / high_margin);
  }
  if (slope == 1 && intercept == 0) return value;
  return low + (high - low) * logistic(intercept + slope * log_odds(*this, value));
}

double SoftLimits::sd(double value, double unlimited) const {
  if (!two_valued) return high > low ? std::min(unlimited, high - low) : unlimited;
  const double mean = (*this)(value);
  return std::sqrt((mean - low) * (high - mean));
}

// A margin is an eighth of a step of the scale. It is less if the mean rating lies near that end, so that a
// rare level can still get a small chance.
SoftLimits fit_soft_limits(const Dataset& data, Index n_levels, const FactorModel* factors) {
  const double low = (data.lowest - data.centre) / data.scale,
               high = (data.highest - data.centre) / data.scale;
  const auto margin = [&](double to_mean) {
    return std::clamp(to_mean / 5, 0.0, (high - low) / (n_levels - 1) / 8);
  };
  SoftLimits limits{low, margin(data.mean_value - low), high, margin(high - data.mean_value)};
  limits.two_valued = n_levels == 2;
  if (n_levels == 2 && factors) calibrate_odds(data, *factors, limits);
  return limits;
}

}  // namespace fuserec
