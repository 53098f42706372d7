#include "recommend/catalog.h"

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

// Errors of rounding add up like a random walk, and the factor leaves room for eight times its usual length.
float Tiles::rounding(const float* user) const {
  const Index n = width();
  float size = 0;
#pragma omp simd reduction(+ : size)
  for (Index c = 0; c < n; ++c) size += std::abs(user[c]) * largest_[c];
  return 4 * size * std::sqrt(float(n)) * std::numeric_limits<float>::epsilon();
}

ItemSet::ItemSet(std::vector<Index> items) : items_(std::move(items)) {
  std::sort(items_.begin(), items_.end());
  items_.erase(std::unique(items_.begin(), items_.end()), items_.end());
  size_ = count(items_);
}

Index ItemSet::find(Index item) const {
  if (items_.empty()) return item >= 0 && item < size_ ? item : -1;
  const auto found = std::lower_bound(items_.begin(), items_.end(), item);
  return found != items_.end() && *found == item ? Index(found - items_.begin()) : -1;
}

Catalog::Catalog(const ModelState& model, const ScoreVectors& vectors, const Predictor& predictor,
                 ItemSet item_set, const Index* context, Execution& execution)
    : items(std::move(item_set)), link_gain(items.size()) {
  const FactorPredictor* factors = predictor.factors();
  latent = Tiles(items.size(), factors ? factors->width() : 0, execution, [&](Index position, float* out) {
    factors->item_vector(item_row(predictor, items[position]), context, out);
  });
  linear = Tiles(items.size(), vectors.linear_width(), execution, [&](Index position, float* out) {
    const Index item = item_row(predictor, items[position]);
    vectors.item_linear(predictor, item, context, out);
    link_gain[position] = float(item_noise_sd(predictor, item) / model.links.diagonal(item));
  });
}

Tiles exposure_tiles(const Exposure& exposure, const Predictor& predictor, const ItemSet& items,
                     Execution& execution) {
  return Tiles(items.size(), exposure.width(), execution, [&](Index position, float* out) {
    std::copy_n(exposure.item_vector(item_row(predictor, items[position])), exposure.width(), out);
  });
}

RatingIndex::RatingIndex(const ModelState& model, Execution& execution) : vectors(model) {
  const Predictor predictor(model, {}, execution);
  if (predictor.factors()) link = RoughLink(*predictor.factors());
  catalog.emplace(model, vectors, predictor, ItemSet(predictor.n_items()), nullptr, execution);
}

ExposureIndex::ExposureIndex(const ModelState& model, const Predictor& predictor, Execution& execution)
    : exposure(*model.data, execution),
      tiles(exposure_tiles(exposure, predictor, ItemSet(model.data->items.size), execution)) {}

}  // namespace fuserec
