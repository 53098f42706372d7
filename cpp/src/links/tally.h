// The sums behind the test of a pair of items (links/link_tests.h).
#pragma once

#include "fuserec/data.h"
#include "support/kernel.h"

namespace fuserec {

struct alignas(32) PairTally {
  float n, a, b, aa, bb, ab, ab_squared, implied;
};

// Adds one rating's pairs with n later ratings of the same user. Pair k goes to tallies[partner[k]].
FUSEREC_KERNEL(void, tally_pairs,
               (float residual, const float* other_residual, const float* implied, const Index* partner,
                Index n, PairTally* tallies));

}  // namespace fuserec
