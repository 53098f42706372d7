// A sparse precision matrix Omega over items, for the 0/1 matrix X of who chose what. Given the rest of a
// user's row, the conditional mean of x_j is sum_l b_lj x_l, with b_lj = -omega_jl / omega_jj. Each column of
// B is estimated alone (Besag's pseudo-likelihood), by a ridge regression on the item's nearest neighbours N:
//
//   b_Nj = inverse(G_NN + diag(ridge + c G_ll)) G_Nj,      G = X'WX.
//
// W weighs a user down by a power of their number of items. The part of the ridge that grows with an item's
// popularity is what randomly dropping entries of X would add.
#pragma once

#include "choices/history.h"
#include "linalg/sparse.h"

namespace fuserec {

// B, with the strongest weights of each item l in row l.
SparseMatrix fit_item_precision(const Choices& choices, Index n_neighbours, Execution& execution);

}  // namespace fuserec
