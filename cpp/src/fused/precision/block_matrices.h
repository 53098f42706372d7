// The precision matrices written out per block, as one sparse block-diagonal matrix over the ratings.
//
// A slot is one user's copy of one entry. Slot r < n_ratings is the diagonal at rating r, and slot n_ratings
// + k is links[k].
#pragma once

#include <vector>

#include "links/matrices.h"
#include "support/buffer.h"
#include "support/execution.h"

namespace fuserec {

struct BlockMatrices {
  struct Link {
    Index a, b;  // Ratings, a < b.
    Index entry;
  };

  BlockMatrices() = default;
  // The identity.
  explicit BlockMatrices(const Dataset& dataset);
  BlockMatrices(const Dataset& dataset, const PrecisionMatrices& matrices,
                const std::vector<Index>& block_runs, Execution& execution);

  Index slot_of(Index link) const { return data->size() + link; }

  // out = Omega in, over the ratings of a run of blocks.
  void multiply(Index first_block, Index end_block, const double* in, double* out) const;

  // e' Omega e
  double quadratic_form(const std::vector<double>& e) const;

  const Dataset* data = nullptr;
  std::vector<Index> link_start;  // Per block.
  Buffer<Link> links;             // Sorted by (a, b).
  Buffer<double> value;           // Per slot.
};

}  // namespace fuserec
