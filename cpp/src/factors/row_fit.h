// Fits one user, or one item, to some ratings while the other side stands still.
#pragma once

#include <vector>

#include "factors/factor_rows.h"
#include "factors/rating_scale.h"

namespace fuserec {

struct RowRating {
  RowView other;
  float value;            // From encode().
  float effect;           // Of the context,
  float effect_variance;  // and what it adds to the noise.
};

struct RowFit {
  RowState state;
  std::vector<Latent> left_out;  // Per rating, as the others predict it.
};

// `prior` has the row's features, and the first guess of its noise scale. The other side is `other_side`.
RowFit fit_row(const FactorModel& model, const FactorSide& side, const FactorSide& other_side,
               const RowView& prior, const std::vector<RowRating>& ratings);

}  // namespace fuserec
