// What follows what in users' histories.
#pragma once

#include "choices/history.h"
#include "linalg/sparse.h"

namespace fuserec {

// Row l holds the items that are most often chosen within a few steps of l, per choice of l. A pair counts by
// the inverse of its distance, and by half if l came second. Choices at one time have no order.
SparseMatrix fit_transitions(const Choices& choices, Index n_kept, Execution& execution);

}  // namespace fuserec
