// The choices that the rankers learn to predict. They are hidden from the signals meanwhile.
#pragma once

#include <vector>

#include "choices/history.h"

namespace fuserec {

// A history, and what its user chose besides.
struct HeldOut {
  Index user;
  std::vector<Choice> history, targets;
};

// Removes choices for about `n_cases` cases. With times, a case is one of a user's latest choices with all
// that came before it. Without, it is a random fifth of a user's choices with the rest.
std::vector<HeldOut> hold_out(Choices& choices, Index n_cases, std::uint64_t seed);

}  // namespace fuserec
