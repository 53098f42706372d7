#include "factors/calibration.h"

#include <algorithm>
#include <cmath>

#include "factors/factor_predictor.h"
#include "factors/likelihood/likelihood.h"
#include "support/sample.h"

namespace fuserec {
namespace {

constexpr Index kRatingsPerChunk = 1 << 14;
constexpr Index kResidualSample = 50'000, kColdSample = 4'000;
constexpr Index kMostBands = 10, kFewestPerBand = 500;
constexpr double kSquareAt90 = 2.705543;  // The 90% point of a squared standard normal.
// About this many parameters are fitted to all ratings at once: the mean, the noise and the other variances.
constexpr float kSharedParameters = 6;
constexpr double kCovered = 0.9;
// The quantile of few distinct residuals says little, so the gain stays this near to their mean square.
constexpr double kLeeway = 1.3;
// The log of that quantile of n squared residuals has about this variance, over n.
constexpr double kLogVariance = 3;

// The gain with which intervals cover these squared standardised residuals as they should.
float gain_for(std::vector<double> squares) {
  const double n = count(squares), mean = std::accumulate(squares.begin(), squares.end(), 0.0) / n;
  const auto quantile = squares.begin() + Index(kCovered * n);
  std::nth_element(squares.begin(), quantile, squares.end());
  const double log_gain =
      std::log(std::clamp(*quantile / kSquareAt90, mean / kLeeway, mean * kLeeway) + 1e-3);
  // James-Stein shrinkage leaves a gain that chance could explain at 1.
  return float(std::exp(log_gain * std::max(1 - kLogVariance / (n * square(log_gain) + 1e-12), 0.0)));
}

// A rating has had its say in the noise scales of its user and its item. This takes it out of them again.
void leave_out_of_noise_scales(const Dataset& data, FactorModel& model, Execution& execution) {
  execution.for_each(data.size(), kRatingsPerChunk, [&](Index r, int) {
    const float excess = square(model.residual[r] / model.sd[r]) - 1;
    const auto kept = [&](Index n) {
      return std::max(1 - excess / (kNoiseScaleStrength + n), kLeastNoiseScale);
    };
    model.sd[r] *= std::sqrt(kept(data.users.ratings.size(data.ratings.user[r])) *
                             kept(data.items.ratings.size(data.ratings.item[r])));
  });
}

// Sorts just enough that the cuts between the parts from `first` up to `last`, of n_parts equal ones, are
// right.
void order_at(std::vector<std::pair<float, float>>& sample, Index first, Index last, Index n_parts) {
  if (last - first < 2) return;
  const auto cut = [&](Index part) { return sample.begin() + part * count(sample) / n_parts; };
  const Index middle = (first + last) / 2;
  std::nth_element(cut(first) + (first > 0), cut(middle), cut(last),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  order_at(sample, first, middle, n_parts);
  order_at(sample, middle, last, n_parts);
}

// One gain for all, and then one for each band of predictions. Lists show the top band, which must be right
// too.
void fit_gains(const Dataset& data, FactorModel& model, Execution& execution) {
  RatingScale& scale = model.scale;
  const auto mean_of = [&](Index r) {
    return without_outlier(scale, data.ratings.value[r]) - model.residual[r];
  };
  std::vector<std::pair<float, float>> sample;
  for (const Index r : sample_positions(data.size(), kResidualSample))
    sample.emplace_back(mean_of(r), square(model.residual[r] / model.sd[r]));
  const auto gain_between = [&](Index begin, Index end) {
    std::vector<double> squares;
    for (Index k = begin; k < end; ++k) squares.push_back(sample[k].second / scale.variance_gain);
    return gain_for(std::move(squares));
  };
  const Index n = count(sample), n_bands = std::min(n / kFewestPerBand, kMostBands);
  scale.variance_gain = gain_between(0, n);
  order_at(sample, 0, 2 * n_bands, 2 * n_bands);
  for (Index band = 0; band < n_bands; ++band) {
    const Index begin = band * n / n_bands, end = (band + 1) * n / n_bands;
    const float middle = sample[(2 * band + 1) * n / (2 * n_bands)].first;
    if (band > 0 && !(middle > scale.gain_at.back())) continue;
    scale.gain_at.push_back(middle);
    // A band of constant items says nothing of the other items that may be predicted there.
    scale.gains.push_back(std::max(gain_between(begin, end), kLeastNoiseScale));
  }
  // A table of the broken line spares each rating the search.
  constexpr Index kSteps = 255;
  const double low = n_bands > 0 ? scale.gain_at.front() : 0,
               width = n_bands > 0 ? scale.gain_at.back() - low : 0;
  std::vector<float> root_gain;
  for (Index k = 0; k <= kSteps; ++k)
    root_gain.push_back(float(std::sqrt(gain_at(scale, low + width * k / kSteps))));
  execution.for_each(
      data.size(), kRatingsPerChunk, [&, steps = width > 0 ? kSteps / width : 0](Index r, int) {
        model.sd[r] *=
            root_gain[Index(std::min<double>(std::max(0.0, (mean_of(r) - low) * steps + 0.5), kSteps))];
      });
}

// Predicts a sample of the ratings as if the user, the item or both were unknown. The known side's offset has
// absorbed a part of the rating's leave-one-out residual, which is given back.
void fit_cold_gains(const Dataset& data, FactorModel& model, Execution& execution) {
  Extension unknown;
  unknown.users = data.users.scaling.apply({}, 1, "user");
  unknown.items = data.items.scaling.apply({}, 1, "item");
  model.cold_gains.assign(3, 1);
  const FactorPredictor predictor(model, data, unknown, execution);
  const std::vector<Index> sample = sample_positions(data.size(), kColdSample);
  std::vector<double> squares(sample.size());
  for (const Index kind : {1, 2, 3}) {
    const bool new_user = kind & 1, new_item = kind & 2;
    execution.for_each(count(sample), 1024, [&](Index k, int) {
      const Index r = sample[k], user = data.ratings.user[r], item = data.ratings.item[r];
      const Moments rating =
          predictor.predict(new_user ? data.users.size : user, new_item ? data.items.size : item,
                            data.ratings.context.cols > 0 ? data.ratings.context.row(r) : nullptr);
      const float known_variance = !new_user   ? model.users.variance(user, 0)
                                   : !new_item ? model.items.variance(item, 0)
                                               : 0;
      const double absorbed = known_variance / (known_variance + square(model.sd[r] / model.scale.unit));
      const double error = without_outlier(model.scale, data.ratings.value[r]) - rating.mean;
      squares[k] = square(error + absorbed * model.residual[r]) / rating.variance;
    });
    model.cold_gains[kind - 1] = gain_for(squares);
  }
}

// Each cold shift makes up for the whole lift that comes from people choosing what they like, so a pair of
// new ids would get it twice. The overlap is what such a pair's prediction exceeds that of a pair with one
// known side by.
float cold_overlap(const FactorModel& model) {
  const FactorSide &users = model.users, &items = model.items;
  const auto lift = [&](const FactorSide& side, const FactorSide& other) {
    return side.cold_shift[0] + dot(side.cold_shift.data() + 1, other.unknown_mean.data() + 1, model.rank);
  };
  return (lift(users, items) + lift(items, users)) / 2 +
         dot(users.cold_shift.data() + 1, items.cold_shift.data() + 1, model.rank);
}

}  // namespace

void calibrate(const Dataset& data, FactorModel& model, Execution& execution) {
  // Steady users weigh more in the fit, and on a bounded scale they are mostly those who give the top rating.
  model.scale.bias =
      std::accumulate(model.residual.begin(), model.residual.end(), 0.0) / count(model.residual);
  for (float& residual : model.residual) residual -= float(model.scale.bias);
  model.anchors_variance = true;
  leave_out_of_noise_scales(data, model, execution);
  fit_gains(data, model, execution);
  model.cold_overlap = cold_overlap(model);
  fit_cold_gains(data, model, execution);
  // The shared parameters have seen the left-out ratings, which matters if those are few.
  const float optimism = 1 + 2 * kSharedParameters / float(data.size());
  model.scale.variance_gain *= optimism;
  for (float& gain : model.cold_gains) gain *= optimism;
}

}  // namespace fuserec
