#include "links/link_tests.h"

#include <algorithm>
#include <cmath>

#include "links/tally.h"

namespace fuserec {
namespace {

constexpr Offset kFewestDefaultPairs = 25'000'000;
constexpr Offset kDefaultPairsPerRating = 2;
// In a short survey all pairs may correlate strongly, and then that is no background.
constexpr float kLargestBackground = 0.05f;
constexpr Index kMostPerUser = 2'000;  // A user's correlations are worked out as one square matrix.

// The largest number of ratings that a user may bring, if the pairs are to stay within the budget.
Index most_per_user(const std::vector<Index>& n_eligible, Offset budget) {
  std::vector<Offset> n_users_above(kMostPerUser + 1);
  for (const Index n : n_eligible) {
    if (n > 0) ++n_users_above[std::min(n - 1, kMostPerUser)];
  }
  std::partial_sum(n_users_above.rbegin(), n_users_above.rend(), n_users_above.rbegin());
  Index most = 1;
  while (most < kMostPerUser && (budget -= most * n_users_above[most]) >= 0) ++most;
  return most;
}

// A rating is eligible if its item has enough raters. Of a repeated pair only one counts, as a test needs
// independent users.
std::vector<std::uint8_t> choose_ratings(const FactorModel& factors, const Dataset& data, Offset max_pairs) {
  std::vector<std::uint8_t> chosen(data.size());
  std::vector<Index> n_eligible(data.users.size), latest_user(data.items.size, -1);
  for (Index r = 0; r < data.size(); ++r) {
    const Index user = data.ratings.user[r], item = data.ratings.item[r];
    chosen[r] = factors.items.degree[item] >= kFewestCommonRaters && latest_user[item] != user;
    latest_user[item] = user;
    n_eligible[user] += chosen[r];
  }
  if (max_pairs < 0) max_pairs = std::max(kFewestDefaultPairs, kDefaultPairsPerRating * data.size());
  const Index most = most_per_user(n_eligible, max_pairs);
  for (const Index user : data.users.rated) {
    // Selection sampling: each rating is kept with the chance (still wanted) / (still to come).
    Index wanted = most, left = n_eligible[user];
    for (Index r = data.users.ratings.start[user]; left > wanted; ++r) {
      if (!chosen[r]) continue;
      chosen[r] = Index(mix_bits(r + 1) % left--) < wanted;
      wanted -= chosen[r];
    }
  }
  return chosen;
}

bool has_evidence(const PairTally& sums) {
  return sums.aa - square(sums.a) / sums.n > 1e-3f * sums.aa &&
         sums.bb - square(sums.b) / sums.n > 1e-3f * sums.bb;
}

// The two-sided p-value, if a pair without a link has a correlation that scatters this much around 0.
float p_value(const LinkTest& test, float background) {
  // The statistic cannot pass sqrt(n), so its tails are lighter than normal ones. This is the first term of
  // the saddlepoint correction for products with random signs, at a kurtosis of 2, which clipped products
  // exceed.
  const float t_squared = square(test.correlation) / (square(test.std_error) + square(background));
  return std::erfc(std::sqrt(t_squared * (1 + t_squared / (3 * test.n_users)) / 2));
}

LinkTest test_of(Index item_a, Index item_b, const PairTally& sums) {
  const float norm =
      std::sqrt(sums.aa - square(sums.a) / sums.n) * std::sqrt(sums.bb - square(sums.b) / sums.n);
  const float correlation = std::clamp((sums.ab - sums.a * sums.b / sums.n) / norm, -1.0f, 1.0f);
  // A few products can be small by luck, so the error is at least that of independent residuals.
  const float std_error = std::max(std::sqrt(sums.ab_squared) / norm, 1 / std::sqrt(sums.n));
  return {item_a, item_b, Index(sums.n), correlation, std_error, sums.implied / sums.n, 1};
}

struct TestCount {
  double tests = 0, users = 0;
  double implied = 0;  // Of its absolute value.
  void operator+=(const TestCount& other) {
    tests += other.tests;
    users += other.users;
    implied += other.implied;
  }
};

// Sets the q-values. `tests` holds the smallest p-values of all that were counted. Half of the
// error rate is shared equally, and half by the number of users, as only a pair with many can show a weak
// link.
void adjust(std::vector<LinkTest>& tests, TestCount all, Null null) {
  // For normal values, the standard deviation is 1.25 times the mean absolute value.
  const float background =
      null == Null::zero ? 0
                         : std::min(float(1.25 * all.implied / std::max(all.tests, 1.0)), kLargestBackground);
  std::vector<std::pair<float, Index>> order;
  for (Index k = 0; k < count(tests); ++k) {
    const double weight = (1 + tests[k].n_users * all.tests / all.users) / 2;
    order.emplace_back(float(p_value(tests[k], background) / weight), k);
  }
  std::sort(order.begin(), order.end());
  double q_value = 1;
  for (Index rank = count(order); rank > 0; --rank) {
    q_value = std::min(q_value, double(order[rank - 1].first) * all.tests / rank);
    tests[order[rank - 1].second].q_value = float(q_value);
  }
}

}  // namespace

PairSample::PairSample(const FactorModel& factors, const Dataset& data, Offset max_pairs,
                       Execution& execution, const std::vector<std::uint8_t>& focus)
    : pairs(data, choose_ratings(factors, data, max_pairs), focus),
      implied(implied_correlations(factors, data, pairs, execution)) {}

// The pass goes item by item, with one tally per partner, so it needs no items^2 storage.
std::vector<LinkTest> test_links(const FactorModel& factors, const PairSample& sample, double fdr, Null null,
                                 Execution& execution) {
  const CandidatePairs& pairs = sample.pairs;
  std::vector<float> residual;
  for (const Index r : pairs.ratings) residual.push_back(factors.residual[r] / factors.sd[r]);
  const Index n_items = count(pairs.items);
  std::vector<std::vector<LinkTest>> found(n_items);
  PerThread<std::vector<PairTally>> all_tallies(execution);
  const TestCount all = execution.sum(n_items, 4, [&](Index first, int thread) {
    std::vector<PairTally>& tallies = all_tallies[thread];
    tallies.resize(n_items);
    const auto n_later = [&](Index k) { return Index(pairs.row_start[k + 1] - pairs.row_start[k]); };
    Offset n_pairs = 0;
    TestCount tested;
    for (const Index* k = pairs.by_item.begin(first); k != pairs.by_item.end(first); ++k) {
      tally_pairs(residual[*k], residual.data() + *k + 1, sample.implied.data() + pairs.row_start[*k],
                  pairs.candidate.data() + *k + 1, n_later(*k), tallies.data());
      n_pairs += n_later(*k);
    }
    const auto close = [&](Index second) {
      if (tallies[second].n >= kFewestCommonRaters && has_evidence(tallies[second])) {
        const LinkTest test = test_of(pairs.items[first], pairs.items[second], tallies[second]);
        tested += {1, tallies[second].n, std::abs(test.implied)};
        if (fdr >= 1 || p_value(test, 0) <= fdr) found[first].push_back(test);
      }
      tallies[second] = {};
    };
    if (n_pairs >= n_items - first) {
      for (Index second = first + 1; second < n_items; ++second) close(second);
      return tested;
    }
    for (const Index* k = pairs.by_item.begin(first); k != pairs.by_item.end(first); ++k) {
      for (Index later = 1; later <= n_later(*k); ++later) close(pairs.candidate[*k + later]);
    }
    std::sort(found[first].begin(), found[first].end());
    return tested;
  });
  std::vector<LinkTest> tests;
  for (const std::vector<LinkTest>& row : found) tests.insert(tests.end(), row.begin(), row.end());
  adjust(tests, all, null);
  const auto fails = [&](const LinkTest& test) { return !(test.q_value <= fdr); };
  tests.erase(std::remove_if(tests.begin(), tests.end(), fails), tests.end());
  return tests;
}

}  // namespace fuserec
