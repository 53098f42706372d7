// Which of a user's ratings their taste for an item comes from.
//
// With the items' factors v fixed and centred, the taste vector is nearly a ridge regression of e, the
// ratings less all other terms. Its prediction for item j is a weighted sum of them:
//
//   sum_l v_j' H^-1 v_l e_l / noise_l,
//   H = (covariance of all users' tastes)^-1 + sum_l v_l v_l' / noise_l.
//
// The real vector also draws on the user's features and on what they chose to rate, so the sum is not all of
// it.
#pragma once

#include <vector>

#include "predict/predictor.h"

namespace fuserec {

struct Rated {
  Index item;
  const Index* context;
  double value;
};

// A user's ratings, by item. Where the history repeats one of the fit's, in the same context, it replaces it.
std::vector<Rated> ratings_of(const Dataset& data, const Extension& extension, Index user);

// One term of the sum per rating, in the units of Dataset::ratings.value.
std::vector<double> taste_sources(const ModelState& model, const Predictor& predictor, Index user, Index item,
                                  const std::vector<Rated>& ratings);

}  // namespace fuserec
