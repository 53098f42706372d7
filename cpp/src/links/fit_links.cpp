#include "links/fit_links.h"

#include <algorithm>
#include <cmath>

namespace fuserec {
namespace {

constexpr double kFalseDiscoveryRate = 0.05;
constexpr int kPasses = 6;

// The users who rated both items of a link.
struct CommonRaters {
  std::vector<std::pair<Index, Index>> ratings;  // As positions in the sample.
  double implied = 0;                            // The sum of rho.
};

// `first` and `second` are positions among the sample's items.
CommonRaters common_raters(const PairSample& sample, Index first, Index second) {
  const CandidatePairs& pairs = sample.pairs;
  CommonRaters common;
  const Index *b = pairs.by_item.begin(second), *end = pairs.by_item.end(second);
  for (const Index* a = pairs.by_item.begin(first); a != pairs.by_item.end(first); ++a) {
    while (b != end && *b < *a) ++b;
    if (b == end) break;
    const Offset pair = pairs.row_start[*a] + (*b - *a - 1);
    if (pair >= pairs.row_start[*a + 1]) continue;
    common.ratings.emplace_back(*a, *b);
    common.implied += sample.implied[pair];
  }
  return common;
}

std::vector<LinkTest> beyond_the_factors(std::vector<LinkTest> links) {
  float weakest = std::numeric_limits<float>::max();
  for (const LinkTest& link : links) weakest = std::min(weakest, std::abs(link.statistic()));
  const auto is_implied = [&](const LinkTest& link) {
    return std::abs(link.correlation - link.implied) < std::min(weakest, 3.0f) * link.std_error;
  };
  links.erase(std::remove_if(links.begin(), links.end(), is_implied), links.end());
  return links;
}

// Coordinate descent. A weight's prior variance is its squared excess less that excess's sampling variance,
// which is the James-Stein shrinkage for a link that stands alone. `left` is what other links leave of e.
std::vector<double> weigh(const std::vector<LinkTest>& links, const std::vector<CommonRaters>& raters,
                          const std::vector<float>& e, std::vector<float> left, Execution& execution) {
  std::vector<double> weights(links.size());
  for (int pass = 0; pass < kPasses; ++pass) {
    for (Index k = 0; k < count(links); ++k) {
      if (k % 64 == 0) execution.poll();
      const double variance = square(links[k].correlation - links[k].implied) - square(links[k].std_error);
      const double ridge = 2 * links[k].n_users * square(links[k].std_error) / std::max(variance, 1e-12);
      double slope = 2 * raters[k].implied - ridge * weights[k], curvature = ridge;
      for (const auto& [a, b] : raters[k].ratings) {
        slope += left[a] * e[b] + left[b] * e[a];
        curvature += square(e[a]) + square(e[b]);
      }
      const double step = std::clamp(weights[k] + slope / curvature, -0.95, 0.95) - weights[k];
      weights[k] += step;
      for (const auto& [a, b] : raters[k].ratings) {
        left[a] -= float(step * e[b]);
        left[b] -= float(step * e[a]);
      }
    }
  }
  return weights;
}

}  // namespace

Index fit_links(const FactorModel& factors, const Dataset& data, const KeptLinks& kept, ErrorModel& errors,
                Execution& execution) {
  const PairSample sample(factors, data, errors.max_pairs, execution, kept.retested);
  const std::vector<LinkTest> links =
      beyond_the_factors(test_links(factors, sample, kFalseDiscoveryRate, Null::zero, execution));
  std::vector<Index> place(data.items.size);
  for (Index k = 0; k < count(sample.pairs.items); ++k) place[sample.pairs.items[k]] = k;
  std::vector<CommonRaters> raters(links.size());
  execution.for_each(count(links), 16, [&](Index k, int) {
    raters[k] = common_raters(sample, place[links[k].item_a], place[links[k].item_b]);
  });

  std::vector<PrecisionMatrices::Entry>& entries = errors.precision.entries;
  const auto in_sample = [&](const auto& per_rating) {
    std::vector<float> values(sample.pairs.ratings.size());
    for (Index k = 0; k < count(values); ++k) values[k] = float(per_rating[sample.pairs.ratings[k]]);
    return values;
  };
  const std::vector<float> e = in_sample(errors.residual);
  std::vector<float> left = e;
  if (entries = kept.entries; !entries.empty()) {
    errors.index();
    left = in_sample(innovations(data, errors, execution));
  }
  const std::vector<double> weights = weigh(links, raters, e, std::move(left), execution);

  const std::vector<double>& diagonal = errors.precision.diagonal;
  for (Index k = 0; k < count(links); ++k) {
    const auto [a, b] = std::minmax(links[k].item_a, links[k].item_b);
    entries.push_back({a, b, links[k].n_users, -weights[k] * std::sqrt(diagonal[a] * diagonal[b])});
  }
  std::sort(entries.begin(), entries.end());
  errors.tested = true;
  return count(sample.pairs.items);
}

}  // namespace fuserec
