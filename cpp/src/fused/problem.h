// The fused model's objective (docs/model.md), as both solvers see it:
//
//   1/2 sum_i [e_i' Omega_i e_i - logdet Omega_i],       e = weight * (target - mean),
//   + user_fusion/2    sum over user pairs and coordinates   J(beta_it - beta_kt)
//   + item_fusion/2    sum over item pairs and coordinates   J(alpha_jt - alpha_kt)
//   + precision_fusion sum over user pairs and entries j<=l  J(omega_i,jl - omega_k,jl)
//   + sparsity         sum over users and entries j<l        J(omega_i,jl)
//   + prior/2 sum_j (s^2 omega_jj - log omega_jj) + 10 prior/2 s^4 sum_{j<l} omega_jl^2.
//
// The last line is not in the thesis, whose objective has no minimum: an item with few raters can be fitted
// exactly at a finite price, and its precision then grows for ever. Each of an entry's p raters takes 1/p of
// it. After a factor stage, each product e_ij e_il gains a correction
// (links/residual_covariance.h).
#pragma once

#include <memory>
#include <vector>

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "fused/mean/common_level.h"
#include "fused/mean/design.h"
#include "fuserec/options.h"
#include "links/matrices.h"
#include "links/residual_covariance.h"

namespace fuserec {

// Stands for an infinite weight, and still gives 0 when multiplied by 0.
inline constexpr double kFullyFused = 1e100;

struct Weights {
  double user_fusion = kFullyFused;
  double item_fusion = kFullyFused;
  double precision_fusion = kFullyFused;
  double sparsity = kFullyFused;
  double tau = kInfinity;      // Infinite for L1.
  double prior = 0;            // 0 is the published objective.
  double pooled_variance = 1;  // s^2
};

struct FusedState {
  Coefficients coefficients;
  PrecisionMatrices precision;
};

// What takes time to set up, and so passes from one fit to the next of the same data and factor stage.
struct ProblemCache {
  std::shared_ptr<const CommonLevel> common_level;  // Only without a factor stage.
  std::vector<std::uint8_t> may_correlate;          // As in the Problem that the next two were made for.
  std::shared_ptr<const CandidatePairs> pairs;
  std::shared_ptr<const Buffer<float>> implied_correlation;  // Per pair, and only after a factor stage.
};

// What stays the same along a path of penalties.
struct Problem {
  // After a factor stage, its leave-one-out residuals are the targets and one over their sds the weights.
  // Without one, `stage` is null.
  Problem(const Dataset& dataset, const FactorModel* stage, ProblemCache earlier, const Options& options,
          Execution& execution);

  bool after_factors() const { return factors != nullptr; }
  bool learns_precision() const { return precision == Precision::diagonal || precision == Precision::full; }
  double target(Index r) const { return after_factors() ? factors->residual[r] : data.ratings.value[r]; }
  double weight(Index r) const { return after_factors() ? 1 / factors->sd[r] : 1; }
  // What is added to e_a e_b for the ratings a <= b, to cancel the covariance of leave-one-out residuals.
  float product_correction(Index a, Index b) const {
    return shared.implied_correlation && a < b ? (*shared.implied_correlation)[shared.pairs->find(a, b)] : 0;
  }

  // The weight on each pair of a term's owners.
  double pair_weight(const Weights& weights, Index term) const {
    return 0.5 * (term % 2 == 0 ? weights.user_fusion : weights.item_fusion) *
           design.terms()[term].fusion_factor;
  }

  // What a squared violation of optimality is measured against, given the value of 1/2 e' Omega e.
  double loss_scale(double loss) const {
    return precision == Precision::identity ? std::max(2 * loss, 1e-4 * variance * data.size()) : data.size();
  }

  // The thesis's proofs assume a bounded Omega. With the prior, no bound is needed.
  double largest_precision(const Weights& weights) const {
    return weights.prior > 0 ? kInfinity : 1e4 / variance;
  }

  const Dataset& data;
  const FactorModel* const factors;
  const Design design;
  const Precision precision;
  double variance = 1;            // Of the weighted targets; 1 if they are constant.
  std::vector<Index> block_runs;  // Cuts the blocks into runs of similar work.

  // Only pairs of these items may correlate: the most rated ones, as far as the budget of pairs goes.
  std::vector<std::uint8_t> may_correlate;
  ProblemCache shared;
};

}  // namespace fuserec
