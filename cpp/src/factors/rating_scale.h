// Between the values of a Dataset and the latent scale.
#pragma once

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "factors/likelihood.h"

namespace fuserec {

// The first cuts suit latent values with mean 0 and variance 1.
RatingScale make_scale(const Dataset& data);

// The number of the nearest level, or on a continuous scale the latent value.
float encode(const RatingScale& scale, double value);

// A damped Newton step, which keeps the cuts in order.
void move_cuts(RatingScale& scale, const CutSlopes& slopes);

struct Moments {
  double mean;
  double variance;
};

// Those of the rating, in the Dataset's units, given those of the latent value with its noise.
Moments rating_moments(const RatingScale& scale, Moments latent);

}  // namespace fuserec
