#include "recommend/catalog.h"

#include "support/require.h"

namespace fuserec {

RoughModel::RoughModel(const ModelState& model, const Predictor& predictor) : vectors(model) {
  if (predictor.factors()) link = RoughLink(*predictor.factors());
}

Catalog::Catalog(const ModelState& model, const Predictor& predictor, const Exposure* exposure,
                 const std::optional<std::vector<Index>>& chosen, const Index* context, Execution& execution)
    : rough(model.rough_model.get(model, predictor)), has_all_(!chosen) {
  if (chosen) {
    rising_ = *chosen;
    std::sort(rising_.begin(), rising_.end());
    rising_.erase(std::unique(rising_.begin(), rising_.end()), rising_.end());
    const Index last = rising_.empty() ? -1 : rising_.back();
    require(last < predictor.n_items(), "candidate index ", last, " is out of range");
  } else {
    rising_.resize(predictor.n_items());
    std::iota(rising_.begin(), rising_.end(), 0);
  }
  arrange(predictor, exposure);

  const auto row = [&](Index position) { return item_row(predictor, items_[position]); };
  const FactorPredictor* factors = predictor.factors();
  latent = Tiles(size(), factors ? factors->width() : 0, execution,
                 [&](Index position, float* out) { factors->item_vector(row(position), context, out); });
  link_gain.resize(size());
  linear = Tiles(size(), rough.vectors.linear_width(), execution, [&](Index position, float* out) {
    rough.vectors.item_linear(predictor, row(position), context, out);
    link_gain[position] =
        float(item_noise_sd(predictor, row(position)) / model.errors.links.diagonal(row(position)));
  });
  if (!exposure) return;
  chance = Tiles(size(), exposure->width(), execution, [&](Index position, float* out) {
    std::copy_n(exposure->item_vector(row(position)), exposure->width(), out);
  });
  for (Index first = 0; first < size(); first += Tiles::kItems)
    longest.push_back(exposure->length(row(first)));
}

void Catalog::arrange(const Predictor& predictor, const Exposure* exposure) {
  std::vector<std::pair<float, Index>> order;
  for (Index k = 0; k < count(rising_); ++k) {
    order.emplace_back(exposure ? -exposure->length(item_row(predictor, rising_[k])) : 0, k);
  }
  if (exposure) std::sort(order.begin(), order.end());
  position_.resize(order.size());
  for (const auto& [length, k] : order) {
    position_[k] = size();
    items_.push_back(rising_[k]);
  }
}

Index Catalog::find_chosen(Index item) const {
  const auto found = std::lower_bound(rising_.begin(), rising_.end(), item);
  return found != rising_.end() && *found == item ? position_[found - rising_.begin()] : -1;
}

}  // namespace fuserec
