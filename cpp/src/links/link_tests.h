// Which pairs of items have a partial correlation that is not chance.
//
// The partial correlation of two items is the correlation, over the users who rated both, of the two
// residuals when each is predicted from the user's other ratings. Let e_a and e_b be the standardised
// leave-one-out residuals, and rho the partial correlation that the factors imply
// (links/residual_covariance.h). Leaving out both ratings then gives the standardised residuals
//
//   a = (e_a + rho e_b) / sqrt(1 - rho^2),      b = (e_b + rho e_a) / sqrt(1 - rho^2).
//
// They are clipped, so that no single user makes a link. The statistic is the sum of their centred products,
// divided by the root of the sum of their squared products. It is about standard normal without a link,
// whatever the distribution of the noise.
//
// Users' levels and tastes give every pair a faint partial correlation, which enough users would reveal. So,
// as with Efron's empirical null, the typical size of rho widens the null distribution. The q-values are
// those of Benjamini and Hochberg.
#pragma once

#include <vector>

#include "links/residual_covariance.h"

namespace fuserec {

inline constexpr Index kFewestCommonRaters = 10;

struct LinkTest {
  Index item_a, item_b;  // In the order of CandidatePairs::items.
  Index n_users;
  float correlation;
  float std_error;
  float implied;  // The mean of rho.
  float q_value;

  float statistic() const { return correlation / std_error; }
  bool operator<(const LinkTest& other) const {
    return item_a < other.item_a || (item_a == other.item_a && item_b < other.item_b);
  }
};

// The pairs of ratings that the tests look at, and rho for each. If all pairs would pass `max_pairs`, the
// users with the most ratings each take part with a random subset of them. CandidatePairs explains `focus`.
struct PairSample {
  PairSample(const FactorModel& factors, const Dataset& data, Offset max_pairs, Execution& execution,
             const std::vector<std::uint8_t>& focus = {});

  CandidatePairs pairs;
  Buffer<float> implied;
};

// Predictions take out what the factors imply by themselves, and so need no background in the null.
enum class Null { zero, background };

// Tests every pair of items with enough common raters. Returns those with a q-value of at most `fdr`, sorted.
std::vector<LinkTest> test_links(const FactorModel& factors, const PairSample& sample, double fdr, Null null,
                                 Execution& execution);

}  // namespace fuserec
