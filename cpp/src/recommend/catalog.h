// The vectors of a set of items, laid out for products with blocks of users.
#pragma once

#include <cmath>
#include <vector>

#include "factors/panel.h"
#include "recommend/exposure.h"
#include "recommend/rough_link.h"
#include "recommend/score_vectors.h"

namespace fuserec {

// A vector per item, transposed, in tiles of items that stay in the cache while users pass.
class Tiles {
 public:
  static constexpr Index kItems = 12 * kLine;

  Tiles() = default;
  // write(position, out) gives an item's vector.
  Tiles(Index n_items, Index width, Execution& execution, const std::function<void(Index, float*)>& write);

  Index width() const { return count(largest_); }

  // Row r of `out`, which has kItems columns, becomes row r of `users` times the tile's items.
  void multiply(const Panel& users, Index n_users, Index tile, Panel& out) const;

  // A bound on the rounding error of this user's products. Not finite if they may overflow.
  float rounding(const float* user) const;

 private:
  std::vector<Panel> tiles_;
  std::vector<float> largest_;  // Per coordinate, in absolute value.
};

// Rising indices. Negative ones are unknown items.
class ItemSet {
 public:
  explicit ItemSet(Index n_items) : size_(n_items) {}  // All.
  explicit ItemSet(std::vector<Index> items);

  Index size() const { return size_; }
  Index operator[](Index position) const { return items_.empty() ? position : items_[position]; }
  Index find(Index item) const;  // The position, or -1.

 private:
  std::vector<Index> items_;
  Index size_;
};

// What ranking by rating needs.
struct Catalog {
  Catalog(const ModelState& model, const ScoreVectors& vectors, const Predictor& predictor, ItemSet item_set,
          const Index* context, Execution& execution);

  ItemSet items;
  Tiles latent;
  Tiles linear;
  std::vector<float> link_gain;  // Per position: sd of the noise / omega_jj.
};

Tiles exposure_tiles(const Exposure& exposure, const Predictor& predictor, const ItemSet& items,
                     Execution& execution);

// A model keeps these two from its first list on, for the calls that ask about its own items as they are.
struct RatingIndex {
  RatingIndex(const ModelState& model, Execution& execution);

  ScoreVectors vectors;
  RoughLink link;
  std::optional<Catalog> catalog;
};

struct ExposureIndex {
  ExposureIndex(const ModelState& model, const Predictor& predictor, Execution& execution);

  Exposure exposure;
  Tiles tiles;
};

// The index under which a Predictor knows a user or an item of a request.
inline Index user_row(const Predictor& predictor, Index user) {
  return user < 0 ? predictor.n_users() : user;
}
inline Index item_row(const Predictor& predictor, Index item) {
  return item < 0 ? predictor.n_items() : item;
}

}  // namespace fuserec
