// Fits the covariance function to the products of a user's residuals, binned by their gap in time. A rating
// is paired with its 1st, 2nd, 4th, 8th, ... successor, so all gaps are met at a cost of n log n.
#include <algorithm>
#include <array>
#include <cmath>

#include "time/time_model.h"

namespace fuserec {
namespace {

constexpr int kBins = 48;  // Ties, then one per doubling of the gap.
constexpr int kBinOfTypicalGap = 12;
constexpr double kMostVariance = 0.9;
constexpr double kEvidence = 12;  // The chi-square that a process must explain to be kept.
constexpr float kLargestResidual = 5;
constexpr Index kUsersPerChunk = 256;

struct Covariogram {
  std::array<double, kBins> pairs{}, gap{}, product{};  // Sums.

  void operator+=(const Covariogram& other) {
    for (int b = 0; b < kBins; ++b) {
      pairs[b] += other.pairs[b];
      gap[b] += other.gap[b];
      product[b] += other.product[b];
    }
  }
};

using Series = std::vector<std::pair<double, float>>;

Series sorted_series(const Dataset& data, const std::vector<float>& residual, Index user) {
  Series series;
  for (Index r = data.users.ratings.start[user]; r < data.users.ratings.start[user + 1]; ++r) {
    if (std::isnan(data.ratings.time[r])) continue;
    series.emplace_back(data.ratings.time[r], std::clamp(residual[r], -kLargestResidual, kLargestResidual));
  }
  std::sort(series.begin(), series.end());
  return series;
}

// The median positive gap between a user's successive ratings, over an even sample of users. 1 if there is
// none.
double typical_gap(const Dataset& data, const std::vector<float>& residual) {
  constexpr Index kSample = 20'000;
  std::vector<double> gaps;
  for (const Index step : {data.size() / kSample + 1, 1}) {
    for (Index k = 0; k < count(data.users.rated); k += step) {
      const Series series = sorted_series(data, residual, data.users.rated[k]);
      for (Index r = 1; r < count(series); ++r) {
        const double gap = series[r].first - series[r - 1].first;
        if (gap > 0 && gap < kInfinity) gaps.push_back(gap);
      }
    }
    if (gaps.empty()) continue;
    std::nth_element(gaps.begin(), gaps.begin() + gaps.size() / 2, gaps.end());
    return gaps[gaps.size() / 2];
  }
  return 1;
}

Covariogram covariogram_of(const Series& series, double unit) {
  // Whole multiples of the unit stay clear of the edges of the bins, where rounding would decide.
  constexpr double kOffEdge = 1.2345678;
  Covariogram sums;
  for (Index lag = 1; lag < count(series); lag *= 2) {
    for (Index r = lag; r < count(series); ++r) {
      const double gap = std::min((series[r].first - series[r - lag].first) / unit, 1e30);
      const int bin = gap > 0 ? std::clamp(std::ilogb(gap * kOffEdge) + kBinOfTypicalGap, 1, kBins - 1) : 0;
      sums.pairs[bin] += 1;
      sums.gap[bin] += gap;
      sums.product[bin] += series[r].second * series[r - lag].second;
    }
  }
  return sums;
}

// Least squares for the variances, at each scale and each pair of scales on a grid.
TimeModel best_model(const Covariogram& sums) {
  std::vector<double> scales;
  std::vector<std::array<double, kBins>> decays;
  for (double power = -kBinOfTypicalGap / 2; power < kBins - kBinOfTypicalGap; power += 0.5) {
    scales.push_back(std::exp2(power));
    auto& decay = decays.emplace_back();
    for (int b = 0; b < kBins; ++b) {
      decay[b] = std::exp(-sums.gap[b] / std::max(sums.pairs[b], 1.0) / scales.back());
    }
  }
  const auto overlap = [&](Index s, Index t) {
    double total = 0;
    for (int b = 0; b < kBins; ++b) total += sums.pairs[b] * decays[s][b] * decays[t][b];
    return total;
  };
  TimeModel best;
  double best_gain = 0;
  const auto offer = [&](const TimeModel& model, double gain) {
    if (!(model.mood_variance > 0 && model.drift_variance >= 0 && gain > best_gain + 1e-6)) return;
    best = model;
    best_gain = gain;
  };
  for (Index s = 0; s < count(scales); ++s) {
    const double ss = overlap(s, s), sy = dot(decays[s].data(), sums.product.data(), kBins);
    if (ss < 1) continue;
    offer({sy / ss, scales[s], 0, scales[s]}, square(sy) / ss - kEvidence);
    for (Index t = s + 2; t < count(scales); ++t) {
      const double st = overlap(s, t), tt = overlap(t, t);
      const double ty = dot(decays[t].data(), sums.product.data(), kBins), determinant = ss * tt - st * st;
      if (determinant < 1e-6 * ss * tt) continue;
      const double mood = (tt * sy - st * ty) / determinant, drift = (ss * ty - st * sy) / determinant;
      offer({mood, scales[s], drift, scales[t]}, mood * sy + drift * ty - 2 * kEvidence);
    }
  }
  return best;
}

}  // namespace

TimeModel fit_time(const Dataset& data, const std::vector<float>& residual, Execution& execution) {
  if (data.ratings.time.empty()) return {};
  const double unit = typical_gap(data, residual);
  TimeModel model = best_model(execution.sum(count(data.users.rated), kUsersPerChunk, [&](Index k, int) {
    return covariogram_of(sorted_series(data, residual, data.users.rated[k]), unit);
  }));
  const double excess = std::max(1.0, (model.mood_variance + model.drift_variance) / kMostVariance);
  return {model.mood_variance / excess, model.mood_scale * unit, model.drift_variance / excess,
          model.drift_scale * unit};
}

}  // namespace fuserec
