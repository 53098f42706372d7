#pragma once

#include <limits>
#include <vector>

#include "fuserec/data.h"

namespace fuserec {

inline constexpr float kLeftOut = -std::numeric_limits<float>::infinity();

// Finds the positions that may hold one of the n best scores, when each is known only to within `error`.
class Shortlist {
 public:
  // No rough score below it can be among them.
  float bar(const float* scores, Index size, Index n, float error);
  const std::vector<Index>& select(const float* scores, Index size, Index n, float error);

 private:
  float bar_among(const std::vector<float>& values, Index n, float error);

  std::vector<float> maxima_, values_, sorted_;
  std::vector<Index> groups_, positions_;
};

}  // namespace fuserec
