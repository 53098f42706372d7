// The passes over every item, for one user.
#pragma once

#include "recommend/rough_link.h"
#include "support/kernel.h"

namespace fuserec {

// scores += terms
FUSEREC_KERNEL(void, add_plain, (const float* terms, Index n, float* scores));

// scores += link(latent)
FUSEREC_KERNEL(void, add_link, (const RoughLink& link, const float* latent, Index n, float* scores));

// maxima[g] = the largest of scores[g], scores[g + n_groups], ..., for n_groups <= n.
FUSEREC_KERNEL(void, group_maxima, (const float* scores, Index n, Index n_groups, float* maxima));

// The n-th largest of a few values, in whole lines. It compares all pairs, and has no branch to guess.
FUSEREC_KERNEL(float, nth_largest, (const float* values, Index size, Index n));

}  // namespace fuserec
