// Shrunken offsets: the mean, plus a level per user and per item. This is the model to beat. It also gives
// the first guess at the offsets' variances, and what it leaves shows which features people disagree about.
#pragma once

#include <vector>

#include "factors/likelihood/rating_scale.h"
#include "support/execution.h"

namespace fuserec {

// In the units of encode().
struct Offsets {
  Offsets(const Dataset& data, const RatingScale& scale, Execution& execution);

  std::vector<float> residual;  // Per rating.
  std::vector<float> of_users;
  double leave_one_out_error;  // The mean square.
  float user_variance, item_variance;
};

}  // namespace fuserec
