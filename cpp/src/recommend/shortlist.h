#pragma once

#include <limits>
#include <vector>

#include "fuserec/data.h"

namespace fuserec {

inline constexpr float kLeftOut = -std::numeric_limits<float>::infinity();

// Finds the positions that may hold one of the n best scores, when each is known only to within `error`.
class Shortlist {
 public:
  const std::vector<Index>& select(const float* scores, Index size, Index n, float error);

 private:
  // No rough score below it can be among them.
  float threshold(const float* scores, Index size, Index n, float error);
  float threshold_among(const std::vector<float>& values, Index n, float error);

  std::vector<float> maxima_, values_, sorted_;
  std::vector<Index> groups_, positions_;
};

}  // namespace fuserec
