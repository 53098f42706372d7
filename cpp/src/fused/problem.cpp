#include "fused/problem.h"

#include <algorithm>

namespace fuserec {
namespace {

constexpr Index kRatingsPerRun = 2048;
constexpr Offset kDefaultPairs = 25'000'000;
// After a factor stage little correlation is left, and only popular pairs show it.
constexpr Offset kPairsPerRatingAfterFactors = 3, kFewestAfterFactors = 500'000,
                 kMostAfterFactors = 8'000'000;
constexpr Index kMostPerBlock = 1'000;  // Inverting a user's matrix takes the cube of this.

std::vector<std::uint8_t> most_rated_within(const Dataset& data, Offset budget) {
  std::vector<Index> items = data.items.rated;
  const Buckets& raters = data.items.ratings;
  std::stable_sort(items.begin(), items.end(),
                   [&](Index a, Index b) { return raters.size(a) > raters.size(b); });
  // Where no pair repeats, a rating's user serves as its block.
  const bool by_user = data.n_blocks() == count(data.users.rated);
  std::vector<Index> blocks, taken(std::max(data.n_blocks(), data.users.size), 0);
  for (Index b = 0; b < data.n_blocks() && !by_user; ++b) blocks.resize(data.block_start[b + 1], b);
  const std::vector<Index>& block_of = by_user ? data.ratings.user : blocks;
  std::vector<std::uint8_t> chosen(data.items.size, 0);
  for (const Index item : items) {
    for (const Index* r = raters.begin(item); r != raters.end(item); ++r) {
      budget -= taken[block_of[*r]]++;
      if (budget < 0 || taken[block_of[*r]] > kMostPerBlock) return chosen;
    }
    chosen[item] = 1;
  }
  return chosen;
}

}  // namespace

Problem::Problem(const Dataset& dataset, const FactorModel* stage, ProblemCache earlier,
                 const Options& options, Execution& execution)
    : data(dataset),
      factors(stage),
      design(dataset, stage != nullptr),
      precision(options.precision == Precision::full && options.effort == Effort::quick ? Precision::diagonal
                                                                                        : options.precision),
      shared(std::move(earlier)) {
  if (!after_factors() && !shared.common_level)
    shared.common_level = std::make_shared<const CommonLevel>(data, execution);
  double sum = 0, squares = 0;
  const double first = target(0) * weight(0);
  for (Index r = 0; r < data.size(); ++r) {
    const double shifted = target(r) * weight(r) - first;
    sum += shifted;
    squares += square(shifted);
  }
  if (squares > 0) variance = squares / data.size() - square(sum / data.size());

  block_runs.push_back(0);
  for (Index b = 1; b <= data.n_blocks(); ++b) {
    const Index length = data.block_start[b] - data.block_start[block_runs.back()];
    if (length >= kRatingsPerRun || b == data.n_blocks()) block_runs.push_back(b);
  }

  if (precision != Precision::full) return;
  const Offset default_pairs = after_factors() ? std::clamp<Offset>(kPairsPerRatingAfterFactors * data.size(),
                                                                    kFewestAfterFactors, kMostAfterFactors)
                                               : kDefaultPairs;
  may_correlate = most_rated_within(data, options.max_pairs.value_or(default_pairs));
  if (shared.pairs && shared.may_correlate == may_correlate) return;
  shared.may_correlate = may_correlate;
  std::vector<std::uint8_t> is_candidate;
  for (const Index item : data.ratings.item) is_candidate.push_back(may_correlate[item]);
  shared.pairs = std::make_shared<const CandidatePairs>(data, is_candidate);
  if (after_factors()) {
    shared.implied_correlation =
        std::make_shared<const Buffer<float>>(implied_correlations(*factors, data, *shared.pairs, execution));
  }
}

}  // namespace fuserec
