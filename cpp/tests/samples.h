// Small generated problems, and a way to use all of a model at once.
#pragma once

#include <string>
#include <vector>

#include "fuserec/fuserec.h"

namespace fuserec::testing {

inline constexpr double kNoiseSd = 0.3;

// rating = 3 + the item's offset + a taste of rank 2 + the first item feature + noise.
struct Sample {
  Data data;
  Ratings held_out;  // The cells that `data` lacks.
};
Sample planted(Index n_users, Index n_items, unsigned seed = 0);

// Whole stars with times, a context, repeated pairs, missing values, and a user and an item without ratings.
Data with_everything(Index n_users, Index n_items);

// Events with times and counts in place of those ratings, and words for the items.
Data events_only(Index n_users, Index n_items);

// One per way through the library: factors, the thesis's model with users' own precisions, and TLP.
std::vector<Options> kinds_of_fit();

// The numbers that every method gives, for known, new and unknown ids.
std::vector<double> use_everything(const Model& model, const Runtime& runtime = {1, {}});

}  // namespace fuserec::testing
