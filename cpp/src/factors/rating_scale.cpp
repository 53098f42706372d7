#include "factors/rating_scale.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr int kUseLevels = 0;

constexpr float kCutStep = 0.7f;
constexpr double kLeastVariance = 1e-4;  // Of a rating, as a share of all ratings'.
constexpr double kLargestLatent = 1e4;

// The distinct values, rising. Empty if there are too many.
std::vector<double> distinct_values(const std::vector<double>& values) {
  std::vector<double> levels;
  for (const double value : values) {
    Index place = 0;
    for (const double level : levels) place += level < value;
    if (place < count(levels) && levels[place] == value) continue;
    if (count(levels) == kMostLevels) return {};
    levels.insert(levels.begin() + place, value);
  }
  return levels;
}

}  // namespace

RatingScale make_scale(const Dataset& data) {
  const std::vector<double>& values = data.ratings.value;
  RatingScale scale;
  double offset = 0, squares = 0;
  for (const double value : values) offset += value - values[0];
  scale.centre = values[0] + offset / data.size();
  for (const double value : values) squares += square(value - scale.centre);
  scale.unit = squares > 0 ? std::sqrt(squares / data.size()) : 1;

  std::vector<double> levels = data.discrete && kUseLevels ? distinct_values(values) : std::vector<double>();
  if (levels.size() < 2) return scale;
  for (const double level : levels) scale.levels.push_back(float((level - scale.centre) / scale.unit));
  std::vector<double> share(levels.size());
  for (const double value : values) share[Index(encode(scale, value))] += 1.0 / data.size();
  std::partial_sum(share.begin(), share.end(), share.begin());
  for (Index k = 0; k + 1 < count(levels); ++k) {
    scale.cuts.push_back(kLogisticWidth * float(std::log(share[k] / (1 - share[k]))));
  }
  return scale;
}

float encode(const RatingScale& scale, double value) {
  const float latent =
      float(std::clamp((value - scale.centre) / scale.unit, -kLargestLatent, kLargestLatent));
  if (scale.levels.empty()) return latent;
  Index level = 0;
  for (Index k = 1; k < count(scale.levels); ++k) level += 2 * latent > scale.levels[k - 1] + scale.levels[k];
  return float(level);
}

void move_cuts(RatingScale& scale, const CutSlopes& slopes) {
  const std::vector<float> old = scale.cuts;
  for (Index k = 0; k < count(old); ++k) {
    const float down = k > 0 ? old[k] - old[k - 1] : 1, up = k + 1 < count(old) ? old[k + 1] - old[k] : 1;
    const float step = kCutStep * slopes.slope[k + 1] / (slopes.curvature[k + 1] + 1);
    scale.cuts[k] += std::clamp(step, -down / 4, up / 4);
  }
}

Moments rating_moments(const RatingScale& scale, Moments latent) {
  if (!scale.levels.empty()) {
    const float sharpness = 1 / (kLogisticWidth * std::sqrt(float(latent.variance)));
    double mean = scale.levels[0], mean_square = square(mean);
    for (Index k = 0; k < count(scale.cuts); ++k) {
      const double above = 1 / (1 + double(std::exp((scale.cuts[k] - float(latent.mean)) * sharpness)));
      mean += above * (scale.levels[k + 1] - scale.levels[k]);
      mean_square += above * (square(double(scale.levels[k + 1])) - square(double(scale.levels[k])));
    }
    latent = {mean, std::max(mean_square - square(mean), kLeastVariance)};
  }
  return {scale.centre + scale.unit * latent.mean, square(scale.unit) * latent.variance};
}

}  // namespace fuserec
