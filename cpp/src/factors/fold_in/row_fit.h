// Fits one user, or one item, to some ratings while the other side stands still.
#pragma once

#include <vector>

#include "factors/fold_in/factor_rows.h"
#include "factors/inference/row_update.h"
#include "factors/likelihood/effect_table.h"
#include "factors/likelihood/rating_scale.h"

namespace fuserec {

struct RowRating {
  RowView other;
  float value;         // From encode().
  Gaussian effect;     // Of the context, as far as it is known.
  float own_variance;  // Of the effects that are the row's own to learn, which count as noise here.
  Index repeats;       // The number of ratings of this pair. They share their error in its latent value.
};

struct RowFit {
  RowState state;
  // Per rating: its latent value as the others predict it, without the row's own effects, and what the fit
  // leaves of its observation for those effects to explain.
  std::vector<Latent> left_out;
  std::vector<Gaussian> remainder;
  std::vector<Cavity> pair;  // The variance that the rating shares with others of its pair.
};

// `prior` has the row's features, and the first guess of its noise scale. The other side is `other_side`.
RowFit fit_row(const FactorModel& model, const FactorSide& side, const FactorSide& other_side,
               const RowView& prior, const std::vector<RowRating>& ratings);

}  // namespace fuserec
