// The ratings' part in the fit: it turns each rating into the Gaussian on its edge, and learns the noise.
#pragma once

#include <vector>

#include "factors/likelihood/effects.h"
#include "factors/likelihood/likelihood.h"
#include "factors/likelihood/rating_scale.h"

namespace fuserec {

class Observations {
 public:
  Observations(const Dataset& data, const Graph& graph, const RatingScale& scale, const FactorModel* warm,
               Execution& execution);

  LargeVector<Edge> edges;
  LargeVector<Cavity> cavities;

  // Compares each rating with what the cavities predict, and linearises it there.
  LeaveOneOutScore observe();
  // Gives the model the noise, the effects and the residuals that the last observe() saw.
  void store(FactorModel& model);
  // After observe(): moves the variances of the noise and the effects if asked to, and sets the edges'
  // targets.
  void send(bool learn);

 private:
  Latent latent(Index rating) const;
  LeaveOneOutScore observe(Index begin, Index end);
  float learn_noise();

  const Dataset& data_;
  const RatingScale scale_;
  Execution& execution_;
  Effects effects_;
  float site_step_ = 1;  // The first sites have nothing to be damped towards.
  float noise_;
  std::vector<float> user_scale_, item_scale_;
  std::vector<float> values_, residual_, sd_;  // Per rating. The last two are in the units of the Dataset.
  LargeVector<NoiseEvidence> evidence_;
};

}  // namespace fuserec
