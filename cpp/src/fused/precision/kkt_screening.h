// Screening by the Karush-Kuhn-Tucker conditions: finds the entries that are zero for everyone but should not
// be.
//
// At such an entry, each rater i has the negative gradient Sigma_i,jl - e_ij e_il. The entry may stay at zero
// exactly when the proximal map of those values is zero. Their sum and their largest size settle that for
// nearly all entries, so the pass goes item by item with one accumulator per partner, and needs no items^2
// storage.
#pragma once

#include <vector>

#include "fused/precision/block_matrices.h"
#include "fused/problem.h"
#include "fused/prox/entry_prox.h"

namespace fuserec {

class KktScreening {
 public:
  KktScreening(const Problem& problem, Execution& execution);

  // Computes the negative gradients of all candidate pairs. Call it before either method below.
  void measure(const BlockMatrices& omega, const std::vector<double>& residual);

  // The entries, sorted, that violate optimality at zero and are not among `active`.
  std::vector<PrecisionMatrices::Entry> violators(const std::vector<PrecisionMatrices::Entry>& active,
                                                  const EntryPenalty& penalty);

  struct Survey {
    double largest_sum = 0;  // Of an entry's gradients. A sparsity of this over n zeroes all shared values.
    double largest_gradient = 0;  // Of one rater.
    double n_pairs = 0;
    double squared_raters = 0;  // Summed over entries.
    Survey& operator+=(const Survey& other);
  };
  Survey survey();

 private:
  struct Tally {
    double sum = 0;
    float largest = 0;
    Index n_raters = 0;
  };
  struct Scratch {
    std::vector<Tally> tally;  // Per candidate item.
    std::vector<Index> touched;
    std::vector<Index> undecided_place;
    std::vector<std::vector<double>> undecided_gradients;
    std::vector<double> zeros, moved;
    EntryProx prox;
  };

  // Calls visit(partner, gradient) for each rater of a candidate item and each later candidate that they
  // rated.
  template <class Visit>
  void for_negative_gradients(Index candidate, Visit visit) const;
  void tally_row(Index candidate, Scratch& scratch) const;

  const Problem& problem_;
  Execution& execution_;
  const CandidatePairs& pairs_;
  Buffer<float> negative_gradient_;  // Per pair.
  PerThread<Scratch> scratch_;
};

}  // namespace fuserec
