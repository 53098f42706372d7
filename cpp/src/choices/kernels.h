// The choice model's inner loops.
#pragma once

#include "linalg/panel.h"

namespace fuserec {

inline constexpr Index kSolverVectors = 6;

// Solves A x = b by preconditioned conjugate gradients. `lower` has A below its diagonal, each row padded
// with zeros to a whole line. Row 0 of `vectors` has b and gets x, row 1 has A's diagonal, and the rest is
// zero.
FUSEREC_KERNEL(void, solve_ridge, (const Panel& lower, Index n, Panel& vectors));

// The products of a user's two taste vectors with those of some items. For the k-th item, column k of `out`
// gets the first vector's product over the leading line, a third of the lines and all of them, and then the
// second vector's.
FUSEREC_KERNEL(void, taste_products,
               (const Grid<float>& taste, const Panel& user, const Index* items, Index n, float* const* out));

// share = scale * signal within [0, 2], and logarithm = about log(share + floor), for n in whole lines.
FUSEREC_KERNEL(void, share_and_logarithm,
               (const float* signal, Index n, float scale, float floor, float* share, float* logarithm));

// Applies the activation to all rows of `hidden` but the first, and writes their weighted sum to `scores`.
FUSEREC_KERNEL(void, activate, (Panel & hidden, const float* weight, float* scores));

// From the loss's slopes in the scores: adds its gradient in the weights of activate(), and writes its slopes
// in the hidden units before their activation, with a row per item.
FUSEREC_KERNEL(void, backpropagate,
               (const Panel& hidden, const float* weight, const float* slopes, float* gradient, Panel& out));

}  // namespace fuserec
