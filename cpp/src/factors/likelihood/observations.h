// The ratings' part in the fit: it turns each rating into the Gaussian on its edge, and learns the noise.
#pragma once

#include <vector>

#include "factors/likelihood/effects.h"
#include "factors/likelihood/likelihood.h"
#include "factors/likelihood/rating_scale.h"

namespace fuserec {

class Observations {
 public:
  // The model receives the scale, the noise, the effects and the residuals.
  Observations(const Dataset& data, const Graph& graph, const FactorModel* warm, FactorModel& model,
               Execution& execution);

  LargeVector<Edge> edges;
  LargeVector<Cavity> cavities;

  // Sets the edges' targets from the cavities.
  void update(bool learn);
  void finish();

 private:
  Latent latent(Index rating) const;
  void observe(Index begin, Index end);
  void learn_noise();

  const Dataset& data_;
  FactorModel& model_;
  Execution& execution_;
  Effects effects_;
  std::vector<float> values_;
  LargeVector<NoiseEvidence> evidence_;
};

}  // namespace fuserec
