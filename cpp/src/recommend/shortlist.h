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
  std::vector<float> maxima_, values_;
  std::vector<Index> positions_;
};

}  // namespace fuserec
