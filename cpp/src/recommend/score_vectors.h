// A prediction as two dot products. Up to a constant per user, and but for correlation and for pairs that
// have been rated,
//
//   prediction = link(user's latent vector . item's) + user's linear vector . item's.
//
// The latent vectors are the factor stage's. The linear ones hold the fused model and time:
//
//   user: [1,                                  beta - beta_0,   x - x_0,   the time smoother's mean]
//   item: [the fused mean for an unknown user, y,               alpha,     the sd of its noise     ]
//
// where 0 is the unknown user. Coordinates in which all are fused drop out, and often those are all.
#pragma once

#include <vector>

#include "predict/predictor.h"

namespace fuserec {

class ScoreVectors {
 public:
  explicit ScoreVectors(const ModelState& model);

  Index linear_width() const { return 1 + count(varying_[0]) + count(varying_[1]) + timed_; }
  void user_linear(const Predictor& predictor, const UserView& user, double time, float* out) const;
  void item_linear(const Predictor& predictor, Index item, const Index* context, float* out) const;

 private:
  const ModelState& model_;
  std::vector<Index> varying_[2];  // Per term.
  bool timed_;
};

// Predictor::noise_sd is the product of these.
inline double user_noise_sd(const Predictor& predictor, Index user) {
  return predictor.factors() ? predictor.factors()->user_noise_scale(user) : 1;
}
inline double item_noise_sd(const Predictor& predictor, Index item) {
  return predictor.factors() ? predictor.factors()->item_noise_scale(item) : 1;
}

}  // namespace fuserec
