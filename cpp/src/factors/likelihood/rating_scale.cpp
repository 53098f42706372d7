#include "factors/likelihood/rating_scale.h"

#include "support/sample.h"

namespace fuserec {
namespace {

constexpr Index kSample = 10'000;
constexpr double kOutlierDistance = 3;  // From the bulk of the ratings, in its own widths.
// From each end of the scale to the response function's limit, in the scale's widths. Ratings that all lie at
// the ends are fitted better by a flatter curve.
constexpr double kMargin = 0.15, kMarginOfTwoValues = 0.3;
constexpr double kEndZone = 0.1;
constexpr double kLeastAtEnds = 0.02;

// The bulk is all but a thousandth at each end, and all but one rating at least.
void bound_outliers(const std::vector<double>& values, RatingScale& scale) {
  constexpr Index kFewestToJudge = 20;
  std::vector<double> sample;
  for (const Index r : sample_positions(count(values), kSample)) sample.push_back(values[r]);
  const auto ranked = [&](Index k) {
    std::nth_element(sample.begin(), sample.begin() + k, sample.end());
    return sample[k];
  };
  if (count(sample) < kFewestToJudge) return;
  const Index tail = 1 + count(sample) / 1000;
  const double low = ranked(tail), high = ranked(count(sample) - 1 - tail);
  if (low == high) return;
  scale.lowest = low - kOutlierDistance * (high - low);
  scale.highest = high + kOutlierDistance * (high - low);
}

// The tanh of the response function, by way of the quicker exp.
float height_at(const RatingScale& scale, double latent, float factor) {
  return 1 - 2 / (1 + std::exp(2 * factor * scale.rate * float(latent - scale.inflection)));
}

}  // namespace

RatingScale make_scale(const Dataset& data) {
  const std::vector<double>& values = data.ratings.value;
  RatingScale scale;
  bound_outliers(values, scale);
  const auto [least, largest] = range_of(values);
  const double low = without_outlier(scale, least), high = without_outlier(scale, largest);
  const auto kept = [&](Index r) { return without_outlier(scale, values[r]); };
  scale.centre = low + sum_of(data.size(), [&](Index r) { return kept(r) - low; }) / data.size();
  const double squares = sum_of(data.size(), [&](Index r) { return square(kept(r) - scale.centre); });
  const double end_zone = (kEndZone - 1e-9) * (high - low);
  Index at_ends = 0;
  for (const double value : values) at_ends += std::min(value - low, high - value) < end_zone;
  if (squares == 0) return scale;
  scale.unit = std::sqrt(squares / data.size());
  // Only ends that ratings run into need a response function.
  if (!data.discrete || at_ends < kLeastAtEnds * data.size()) return scale;
  const double middle = ((low + high) / 2 - scale.centre) / scale.unit,
               reach = (0.5 + (at_ends == data.size() ? kMarginOfTwoValues : kMargin)) * (high - low) /
                       scale.unit;
  scale.middle = float(middle);
  scale.reach = float(reach);
  scale.rate = float(reach / (square(reach) - square(middle)));
  scale.inflection = float(std::atanh(middle / reach) / scale.rate);
  return scale;
}

double gain_at(const RatingScale& scale, double mean) {
  const std::vector<float>& at = scale.gain_at;
  if (at.empty()) return scale.variance_gain;
  Index next = 0;
  for (const float point : at) next += point < mean;
  if (next == 0 || next == count(at))
    return scale.variance_gain * (next == 0 ? scale.gains.front() : scale.gains.back());
  const double way = (mean - at[next - 1]) / (at[next] - at[next - 1]);
  return scale.variance_gain * ((1 - way) * scale.gains[next - 1] + way * scale.gains[next]);
}

double rating_mean(const RatingScale& scale, double latent) {
  return scale.centre + scale.bias +
         scale.unit * (scale.rate > 0 ? scale.middle + scale.reach * height_at(scale, latent, 1) : latent);
}

Moments rating_moments(const RatingScale& scale, Latent latent) {
  Moments rating{latent.mean, latent.variance + latent.noise};
  if (scale.rate > 0) {
    const float factor = sharpness(scale, float(latent.variance)),
                height = height_at(scale, latent.mean, factor);
    const float slope = slope_at_height(scale, height);
    rating = {scale.middle + scale.reach * height,
              square(factor * slope) * latent.variance + slope * latent.noise};
  }
  const double mean = scale.centre + scale.bias + scale.unit * rating.mean;
  return {mean, square(scale.unit) * gain_at(scale, mean) * rating.variance};
}

}  // namespace fuserec
