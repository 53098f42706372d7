// What a model has learned about its users, its items and their contexts.
#pragma once

#include <vector>

#include "fuserec/data.h"

namespace fuserec {

// Whose point of view a table takes. Those of the other side are their "partners".
enum class Role { user, item };

// What is left of the predictions without each user's and each item's level, in its leading directions:
// own.row(i) . partner.row(j) is about that of the pair, in rating units. The distance between two rows of
// `own` is the root mean square difference of their tastes, over partners that count by their number of
// ratings. Rows without ratings are zero. There are no columns if all have the same taste.
struct Tastes {
  Matrix own;
  Matrix partner;
};

// A row per level of each context column, in order. The effect is that on a rating, against the average level
// of the column, for the same user and item and with the other columns held.
struct ContextEffects {
  std::vector<double> effect;
  std::vector<double> std;
  std::vector<Index> n_ratings;
};

// The entries in which a user's precision matrix leaves the shared values. A difference is in units of
// sqrt(omega_aa omega_bb), or on the diagonal the logarithm of the ratio.
struct OwnPrecisions {
  std::vector<Index> user, item_a, item_b;
  std::vector<double> difference;
};

}  // namespace fuserec
