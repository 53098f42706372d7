// The choice model's answers for one user.
#pragma once

#include "choices/features.h"

namespace fuserec {

// About the log probability that each item is the user's next choice. It depends on the user and the item
// alone, and not on the other items given. Any index may be given: one that the view lacks has no content.
std::vector<float> choice_scores(const ChoiceModel& model, const UserSignals& user,
                                 const std::vector<Index>& items);

// For each item, the user's own item whose terms raise its score the most, or -1 if none raises it. The
// user's peaks are held meanwhile, as they only set the scale of all scores.
std::vector<Index> choice_reasons(const ChoiceModel& model, const UserSignals& user,
                                  const std::vector<Index>& items);

}  // namespace fuserec
