#pragma once

#include <algorithm>
#include <vector>

#include "support/numeric.h"

namespace fuserec {

// At most `most` rising positions in [0, n): one at random from each of that many equal stretches. Every k-th
// position would not do, as it can keep to one item when all users have rated the same number.
inline std::vector<Index> sample_positions(Index n, Index most) {
  std::vector<Index> positions(std::min(n, most));
  for (Index k = 0; k < count(positions); ++k) {
    const Offset first = Offset(k) * n / count(positions), end = Offset(k + 1) * n / count(positions);
    positions[k] = Index(first + mix_bits(k + 1) % (end - first));
  }
  return positions;
}

}  // namespace fuserec
