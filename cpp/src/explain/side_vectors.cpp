#include "explain/side_vectors.h"

#include "recommend/score_vectors.h"

namespace fuserec {

// The last entry holds the constant per user that lists have no need for.
SideVectors::SideVectors(const ModelState& model, const Predictor& predictor, Role role, Execution& execution)
    : side(role == Role::user ? model.data->users : model.data->items),
      n_latent(predictor.factors() ? predictor.factors()->width() : 0) {
  const ScoreVectors vectors(model);
  const Index n_linear = vectors.linear_width(), any_item = predictor.n_items();
  std::vector<float> reference(n_linear);
  vectors.item_linear(predictor, any_item, nullptr, reference.data());
  values = Grid<float>(count(side.rated), n_latent + n_linear + 1);
  execution.for_each(size(), 1024, [&](Index k, int) {
    const Index row = side.rated[k];
    float *latent = values.row(k), *linear = latent + n_latent;
    if (role == Role::item) {
      if (n_latent > 0) predictor.factors()->item_vector(row, nullptr, latent);
      vectors.item_linear(predictor, row, nullptr, linear);
      linear[n_linear] = 1;
      return;
    }
    if (n_latent > 0) predictor.factors()->user_vector(row, nullptr, latent);
    vectors.user_linear(predictor, UserView{row, {}, {}}, kNaN, linear);
    if (const FusedMean* mean = predictor.fused_mean())
      linear[n_linear] = float((*mean)(row, any_item, nullptr) - dot(linear, reference.data(), n_linear));
  });
}

// Gauss-Hermite quadrature at three points.
double mean_slope(const Predictor& predictor, double mean, double variance) {
  if (!predictor.factors()) return 0;
  const double reach = std::sqrt(std::max(3 * variance, 1e-4));
  return (predictor.factors()->response(mean + reach) - predictor.factors()->response(mean - reach)) /
         (2 * reach);
}

}  // namespace fuserec
