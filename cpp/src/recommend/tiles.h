#pragma once

#include <functional>
#include <vector>

#include "linalg/panel.h"

namespace fuserec {

// A vector per item, transposed, in tiles of items that stay in the cache while users pass.
class Tiles {
 public:
  static constexpr Index kItems = 12 * kLine;

  Tiles() = default;
  // write(position, out) gives an item's vector.
  Tiles(Index n_items, Index width, Execution& execution, const std::function<void(Index, float*)>& write);

  Index size() const { return count(tiles_); }
  Index width() const { return count(largest_); }

  // Row r of `out`, which has kItems columns, becomes row r of `users` times the tile's items.
  void multiply(const Panel& users, Index n_users, Index tile, Panel& out) const;

  // None of this user's products is larger in absolute value. Not finite if they may overflow.
  float bound(const float* user) const;
  // The rounding error of a product, as a share of that bound.
  float rounding() const;

 private:
  std::vector<Panel> tiles_;
  std::vector<float> largest_;  // Per coordinate, in absolute value.
};

}  // namespace fuserec
