// Who chose what. A rating and an event both say that a user chose an item.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "support/execution.h"
#include "support/shards.h"

namespace fuserec {

// All of one user's rows about one item.
struct Choice {
  static constexpr float kDisliked = -1;

  Index item;
  // How keen the user was: 1 for a rating above the average and 0 for one below it, or kDisliked at the
  // bottom of the scale. Without a rating it grows with the logarithm of the events' count.
  float strength;
  double time;  // Of the latest row.

  bool disliked() const { return strength < 0; }
};

// One user's choices, from the earliest to the latest. Equal times come in a scrambled order that does not
// depend on the order of the rows.
struct History {
  const Choice* first = nullptr;
  Index size = 0;

  const Choice* begin() const { return first; }
  const Choice* end() const { return first + size; }
  const Choice& operator[](Index k) const { return first[k]; }
  // The end of the run of choices that have the time of the k-th.
  Index end_of_tie(Index k) const;
};

// Rows that a call adds to those of the fit. Both are sorted by user, and the ratings are standardised.
struct NewRows {
  const Ratings& ratings;
  const Events& events;
};

// Replaces `out` by the user's history. A new rating replaces those of the fit. A row without a time counts
// as the earliest if it is from the fit, and as the latest if it is new. `first_user` is as in Shards.
History read_history(const Dataset& data, const NewRows* added, Index user, std::vector<Choice>& out,
                     Index first_user = 0);

// The history of every user in a shard.
struct Choices {
  const Shards* shards = &kAlone;
  Index n_items = 0;
  bool timed = false;
  std::vector<Index> start;  // Per user, and the total.
  std::vector<Choice> all;

  Index n_users() const { return count(start) - 1; }
  History of(Index user) const { return {all.data() + start[user], start[user + 1] - start[user]}; }
  // These two count the choices of all shards.
  double total() const { return shards->total(double(all.size())); }
  std::vector<Index> item_counts() const;
};

Choices collect_choices(const Dataset& data, const Shards& shards, Execution& execution);

// A reproducible scramble of two indices.
inline std::uint64_t scramble(std::uint64_t seed, Index a, Index b) {
  return mix_bits(mix_bits(seed + 0x9e3779b97f4a7c15 * (std::uint64_t(a) + 1)) + std::uint64_t(b));
}

}  // namespace fuserec
