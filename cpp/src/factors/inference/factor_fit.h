// One fit of the factor model at a fixed rank, as steps that a caller puts in order. docs/inference.md
// derives them, and sweep() is the usual order.
#pragma once

#include "data/embedding.h"
#include "factors/inference/side_fit.h"
#include "factors/likelihood/observations.h"

namespace fuserec {

// What all fits of the same data share, whatever their rank.
struct FactorInputs {
  const Dataset& data;
  const Graph& graph;
  const Embedding& embedding;
  FactorModel blank;  // It has the scale of the ratings, and each side's features and interaction features.
  std::uint64_t seed;
  float user_offset_variance = 0, item_offset_variance = 0;  // First guesses.
};

class FactorFit {
 public:
  // `warm` may be null. Without `with_factors`, the factors start pruned, which leaves offsets and effects.
  FactorFit(const FactorInputs& inputs, Index rank, bool with_factors, const FactorModel* warm,
            Execution& execution);

  // Passes the observations on to the edges, and learns the variances of noise and effects.
  void update_likelihood(bool learn) { observations_.send(learn); }
  // Each updates the rows of its side, and then their prior.
  void update_items(bool learn);
  void update_users(bool learn);
  // How well the cavities predict the ratings. It must follow update_users().
  LeaveOneOutScore score() { return observations_.observe(); }

  LeaveOneOutScore sweep(bool learn) {
    update_likelihood(learn);
    update_items(learn);
    update_users(learn);
    return score();
  }

  // The least share of a factor's prior variance that the ratings remove, on its less determined side.
  float weakest_factor() const;

  // Makes the state that score() last saw the result.
  void keep();
  FactorModel finish() &&;

 private:
  struct alignas(64) CorrectionLine {
    static constexpr Index kSize = 32;
    Correction values[kSize];
  };
  Correction* corrections() { return reinterpret_cast<Correction*>(corrections_.data()); }
  void start_messages(bool is_warm);

  const Dataset& data_;
  const Graph& graph_;
  Execution& execution_;
  FactorModel model_;
  SideFit users_, items_;
  Observations observations_;
  Buffer<CorrectionLine> corrections_;
};

}  // namespace fuserec
