// One prediction, in standardised ratings, is the sum of the stages that the model has:
//
//   factor stage + fused mean + correlation + time,
//
//   correlation = -(noise sd) sum_{l != j} omega_jl e_il / omega_jj.
//
// The thesis predicts the fused mean alone. The correlation term adds item j to the user's precision matrix
// and conditions on their other residuals. The variance is the factor stage's, or without one 1 / omega_jj.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "factors/factor_predictor.h"
#include "fuserec/model.h"
#include "model/state.h"
#include "predict/fused_mean.h"

namespace fuserec {

// Ratings of one user that one precision matrix covers, by rising item.
struct Block {
  const Index* item = nullptr;
  const double* residual = nullptr;
  Index size = 0;
  const Index* context = nullptr;
  Index first_rating = -1;  // In the Dataset; -1 if history has changed the block.
  double shrinkage = 1;     // Of its links.
};

// What is worth working out once for many predictions of one user.
struct UserView {
  Index user = -1;
  std::vector<Block> blocks;
  std::optional<TimeSmoother> time;
};

struct Query {
  Index item = 0;
  const Index* context = nullptr;  // As Predictor::known_context() gives it.
  double time = kNaN;
  bool conditional = true;
  bool with_variance = true;
};

struct Parts {
  double factors = 0, fused = 0, correlation = 0, time = 0;
  double variance = 0;
  double total() const { return factors + fused + correlation + time; }
};

// Cheap to make if nothing is added. Its const methods are thread-safe.
class Predictor {
 public:
  Predictor(const ModelState& model, const Additions& additions, Execution& execution);
  Predictor(const Predictor&) = delete;

  // With the new ones. The indices n_users() and n_items() themselves stand for an unknown id.
  Index n_users() const { return data_.users.size + extension_.users.values.rows - 1; }
  Index n_items() const { return data_.items.size + extension_.items.values.rows - 1; }

  // A row of a caller's context, with levels that the fit never saw as missing; null if there is none.
  const Index* known_context(const Grid<Index>& context, Index row, std::vector<Index>& buffer) const;

  void view(Index user, bool with_time, UserView& out) const;
  Parts predict(const UserView& user, const Query& query) const;

  // The block that a prediction in this context conditions on; it may be empty.
  Block block_for(const UserView& user, const Index* context) const;
  double noise_sd(Index user, Index item) const;

  // Calls visit(position in the block, omega_jl) for each rating that is linked to the item. Returns
  // omega_jj.
  template <class Visit>
  double for_links(const Block& block, Index item, Visit visit) const {
    const PrecisionMatrices& precision = model_.errors.precision;
    const Index rating = precision.own.empty() ? -1 : rating_in(block, item);
    model_.errors.links.for_links(item, block.item, block.size, [&](Index k, double shared) {
      visit(k,
            rating < 0 ? block.shrinkage * shared : precision.value(rating, block.first_rating + k, shared));
    });
    const double diagonal = model_.errors.links.diagonal(item);
    return rating < 0 ? diagonal : precision.value(rating, rating, diagonal);
  }

  // In the caller's units.
  double rating(const Parts& parts, bool clip) const;
  double std(const Parts& parts) const {
    return data_.scale * model_.soft_limits.sd(parts.total(), model_.std_scale * std::sqrt(parts.variance));
  }

  const Extension& extension() const { return extension_; }
  const FactorPredictor* factors() const { return factors_ ? &*factors_ : nullptr; }
  const FusedMean* fused_mean() const { return fused_mean_ ? &*fused_mean_ : nullptr; }

 private:
  // A user's ratings in the fit and in the history together.
  struct Merged {
    std::vector<Index> item;
    std::vector<double> residual;
    std::vector<Block> blocks;
    std::vector<double> time;
    std::vector<float> innovation;
  };

  double fused_part(Index user, Index item, const Index* context) const {
    return fused_mean_ ? (*fused_mean_)(user, item, context) : 0;
  }
  void fold_in_history(Execution& execution);
  void merge(Index position, const std::vector<double>& history_residual, Merged& merged) const;
  static Index rating_in(const Block& block, Index item);

  const ModelState& model_;
  const Dataset& data_;
  const Extension extension_;
  std::optional<FactorPredictor> factors_;
  std::optional<FusedMean> fused_mean_;
  std::vector<Merged> merged_;  // Per user of the history.
};

}  // namespace fuserec
