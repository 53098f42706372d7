#include "recommend/catalog.h"

namespace fuserec {

RoughModel::RoughModel(const ModelState& model, const Predictor& predictor) : vectors(model) {
  if (predictor.factors()) link = RoughLink(*predictor.factors());
}

Catalog::Catalog(const ModelState& model, const Predictor& predictor,
                 const std::optional<std::vector<Index>>& chosen, const Index* context, Execution& execution)
    : rough(model.rough_model.get(model, predictor)), has_all_(!chosen) {
  if (chosen) {
    items_ = *chosen;
  } else {
    items_.resize(predictor.n_items());
    std::iota(items_.begin(), items_.end(), 0);
  }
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
}

Index Catalog::find_chosen(Index item) const {
  const auto found = std::lower_bound(items_.begin(), items_.end(), item);
  return found != items_.end() && *found == item ? Index(found - items_.begin()) : -1;
}

}  // namespace fuserec
