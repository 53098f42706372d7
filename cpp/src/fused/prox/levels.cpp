#include "fused/prox/levels.h"

#include <algorithm>
#include <cmath>

namespace fuserec {

void Levels::sort() {
  std::sort(levels_.begin(), levels_.end(), [](const Level& a, const Level& b) { return a.value < b.value; });
}

double Levels::pair_penalty(double tau) const {
  double total = 0;
  double n_far = 0, n_near = 0;  // Of the values below the present one, as they are beyond tau or within it.
  double near_distance = 0;      // The sum of the latter's distances to it.
  for (Index k = 0, first_near = 0; k < size(); ++k) {
    const Level& level = levels_[k];
    if (k > 0) near_distance += n_near * (level.value - levels_[k - 1].value);
    for (; level.value - levels_[first_near].value > tau; ++first_near) {
      const Level& far = levels_[first_near];
      n_far += far.copies;
      n_near -= far.copies;
      near_distance = n_near > 0 ? near_distance - far.copies * (level.value - far.value) : 0;
    }
    total += level.copies * (near_distance + (n_far > 0 ? n_far * tau : 0));
    n_near += level.copies;
  }
  return total;
}

double Levels::size_penalty(double tau) const {
  double total = 0;
  for (const Level& level : levels_) total += level.copies * std::min(std::abs(level.value), tau);
  return total;
}

void Levels::linearise(double tau) {
  double n_below = 0, n_above = 0;
  for (const Level& level : levels_) n_above += level.copies;
  Index low = 0, high = 0;
  for (Level& level : levels_) {
    while (level.value - levels_[low].value > tau) n_below += levels_[low++].copies;
    while (high < size() && levels_[high].value - level.value <= tau) n_above -= levels_[high++].copies;
    level.tangent = n_below - n_above;
  }
}

double Levels::tangent(double value) const {
  return std::lower_bound(levels_.begin(), levels_.end(), value,
                          [](const Level& level, double v) { return level.value < v; })
      ->tangent;
}

}  // namespace fuserec
