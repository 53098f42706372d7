// Every user, or every item, that has ratings as a vector, such that without context, correlation and time
//
//   prediction = response(user's latent part . item's) + user's linear part . item's.
//
// Any summary of all predictions that is linear in them then needs only means and covariances of the vectors.
#pragma once

#include <vector>

#include "linalg/covariance.h"
#include "predict/predictor.h"

namespace fuserec {

struct SideVectors {
  SideVectors(const ModelState& model, const Predictor& predictor, Role role, Execution& execution);

  Index size() const { return values.rows; }
  Index width() const { return values.cols; }

  const Side& side;
  Index n_latent;      // The latent part comes first.
  Grid<float> values;  // A row per entry of side.rated.
};

inline Role opposite(Role role) { return role == Role::user ? Role::item : Role::user; }

// The response function's average slope over a normal score, which is that of its best linear fit.
double mean_slope(const Predictor& predictor, double mean, double variance);

}  // namespace fuserec
