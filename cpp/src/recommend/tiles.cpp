#include "recommend/tiles.h"

#include <cmath>

namespace fuserec {

Tiles::Tiles(Index n_items, Index width, Execution& execution,
             const std::function<void(Index, float*)>& write)
    : tiles_((n_items + kItems - 1) / kItems), largest_(width) {
  Grid<float> largest(count(tiles_), width);
  execution.for_each(count(tiles_), 4, [&](Index tile, int) {
    Panel& panel = tiles_[tile] = Panel(width, kItems);
    std::vector<float> vector(width);
    for (Index k = 0; width > 0 && k < std::min(kItems, n_items - tile * kItems); ++k) {
      write(tile * kItems + k, vector.data());
      for (Index c = 0; c < width; ++c) {
        panel(c, k) = vector[c];
        largest(tile, c) = std::max(largest(tile, c), std::abs(vector[c]));
      }
    }
  });
  for (Index tile = 0; tile < largest.rows; ++tile) {
    for (Index c = 0; c < width; ++c) largest_[c] = std::max(largest_[c], largest(tile, c));
  }
}

void Tiles::multiply(const Panel& users, Index n_users, Index tile, Panel& out) const {
  multiply_panel(Strided{users.row(0), users.width(), 1}, tiles_[tile].row(0), n_users, width(), kItems,
                 false, out.row(0));
}

float Tiles::bound(const float* user) const {
  const Index n = width();
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index c = 0; c < n; ++c) sum += std::abs(user[c]) * largest_[c];
  return sum;
}

// Errors of rounding add up like a random walk, and the factor leaves room for eight times its usual length.
float Tiles::rounding() const {
  return 4 * std::sqrt(float(width())) * std::numeric_limits<float>::epsilon();
}

}  // namespace fuserec
