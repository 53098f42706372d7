// How likely a user is to choose an item at all, whatever they would then think of it. Ranking by the rating
// alone fills lists with items that were rated once or twice, so a list's score is
//
//   rating + weight * (spread of the ratings) * log(max(S, 0) + floor),
//
// where S is a low-rank reconstruction of who rated what (data/embedding.h). Its singular values are
// shrunk, the more the nearer they lie to those of pure noise, so the rank needs no tuning. Every user also
// gets a little of the average user, which leaves one without ratings with the items' popularity.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "linalg/panel.h"

namespace fuserec {

class Exposure {
 public:
  Exposure(const Dataset& data, Execution& execution);

  // S = user's vector . item's vector. A user's is as wide as a row of a Panel, and as aligned.
  Index width() const { return count(gain_); }
  const float* item_vector(Index item) const { return items_.row(std::min(item, items_.rows() - 1)); }

  float length(Index item) const { return length_[std::min(item, items_.rows() - 1)]; }

  // `seen` rises. Returns the user's floor.
  float user_vector(const std::vector<Index>& seen, float* out) const;

  // Multiplies the logarithm, in the units of Dataset::ratings.value.
  double weight() const { return weight_; }
  double bonus(const float* user, float floor, Index item) const;

 private:
  Panel items_;  // The last row is of zeros, for new items.
  std::vector<float> item_weight_;
  std::vector<float> length_;
  std::vector<float> gain_;          // Per direction.
  std::vector<float> average_item_;  // The mean, over all ratings, of what one adds to its user's vector.
  Index n_rated_items_;
  double weight_;
};

}  // namespace fuserec
