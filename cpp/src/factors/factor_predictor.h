// Predictions of a FactorModel, in the units of Dataset::ratings.value.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "data/extension.h"
#include "factors/fold_in/factor_rows.h"
#include "factors/likelihood/effect_table.h"
#include "factors/likelihood/rating_scale.h"
#include "support/execution.h"

namespace fuserec {

// Parts that add up to a prediction.
struct FactorTerms {
  double level = 0;  // The prediction for an average user and an average item.
  double user_offset = 0;
  double item_offset = 0;
  std::vector<double> item_features;  // The user's liking of each column of the items' FeatureRows.
  std::vector<double> user_features;  // The item's appeal to each column of the users' FeatureRows.
  std::vector<double> context;        // Per context column.
  double taste = 0;
  double same_pair = 0;  // What the user's other ratings of this very item add, where pairs repeat.
};

// Users and items are rows of the Dataset or, past those, of the Extension. `context` is a level per context
// column, or null. The arguments of the constructor must outlive it. Const methods are thread-safe.
class FactorPredictor {
 public:
  FactorPredictor(const FactorModel& model, const Dataset& data, const Extension& extension,
                  Execution& execution);

  // The variance is that of noise and parameters together.
  using Moments = fuserec::Moments;
  Moments predict(Index user, Index item, const Index* context) const;
  double mean(Index user, Index item, const Index* context) const;
  FactorTerms terms(Index user, Index item, const Index* context) const;

  // Their product is about the standard deviation of a pair's residual.
  double user_noise_scale(Index user) const;
  double item_noise_scale(Index item) const;

  // Leave-one-out, for each row of Extension::history.
  double history_residual(Index row) const { return history_residual_[row]; }
  double history_sd(Index row) const { return history_sd_[row]; }

  // mean() = response(user_vector . item_vector), and response() rises. The one exception is
  // FactorTerms::same_pair, which the vectors leave out: it is zero unless the user has rated the item.
  Index width() const;
  void user_vector(Index user, const Index* context, float* out) const;
  void item_vector(Index item, const Index* context, float* out) const;
  double response(double score) const;

 private:
  RowState fold_in_user(Index user, const Ratings& history, Index begin, Index end);
  void fold_in_users(const Extension& extension, Execution& execution);
  void fold_in_items(const Ratings& history, Execution& execution);

  Effect effect(Index table, Index user, Index item, const RowView& u, const Index* context) const;
  Latent latent(Index user, Index item, const RowView& u, const RowView& v, const Index* context) const;
  double variance(Latent value, const RowView& u, const RowView& v) const;
  double response(double latent_mean, const RowView& u, const RowView& v) const;

  const FactorModel& model_;
  const Dataset& data_;
  FactorRows users_;
  FactorRows items_;
  std::vector<float> history_residual_;
  std::vector<float> history_sd_;
};

}  // namespace fuserec
