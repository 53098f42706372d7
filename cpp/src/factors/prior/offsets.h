// Shrunken offsets: the mean, plus a level per user and per item. This is the model to beat, and what it
// leaves shows which features users and items disagree about.
#pragma once

#include <vector>

#include "factors/likelihood/rating_scale.h"
#include "support/execution.h"

namespace fuserec {

// In the units of encode().
struct Offsets {
  Offsets(const Dataset& data, const RatingScale& scale, Execution& execution);

  std::vector<float> residual;  // Per rating.
  double leave_one_out_error;   // The mean square.
};

}  // namespace fuserec
