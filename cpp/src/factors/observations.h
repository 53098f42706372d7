// The ratings' part in the fit: it turns each rating into the Gaussian on its edge, and learns the noise.
#pragma once

#include <vector>

#include "factors/effects.h"
#include "factors/rating_scale.h"

namespace fuserec {

// A noise variance as a multiple of the common one. The prior, which is 1, is worth `strength` ratings.
inline constexpr float kUserNoiseStrength = 30;
inline constexpr float kItemNoiseStrength = 90;

struct NoiseEvidence {
  float surprise = 0;
  float expected = 0;

  void operator+=(const NoiseEvidence& other) {
    surprise += other.surprise;
    expected += other.expected;
  }
  float next_scale(float scale, float strength) const {
    return (strength + scale * surprise) / (strength + expected);
  }
};

class Observations {
 public:
  // The model receives the scale and the noise.
  Observations(const Dataset& data, const Graph& graph, const FactorModel* warm, FactorModel& model,
               Execution& execution);

  std::vector<Edge> edges;
  std::vector<Cavity> cavities;

  // Sets the edges' targets from the cavities.
  void update(bool learn);

  // Stores the effects and the leave-one-out residuals.
  void finish();

 private:
  Gaussian latent(Index rating) const;
  float noise(Index rating) const;
  void match(Index begin, Index end, CutSlopes& slopes);
  void learn_noise();

  const Dataset& data_;
  FactorModel& model_;
  Execution& execution_;
  Effects effects_;
  std::vector<float> codes_;
  std::vector<NoiseEvidence> evidence_;
};

}  // namespace fuserec
