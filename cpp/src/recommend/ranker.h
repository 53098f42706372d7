// Lists for a block of users, in two passes. The first scores every item roughly, by matrix products in
// single precision, and knows how far off it can be. The second scores exactly, through the Predictor, the
// few items that may be among the best. So a list is that of a brute-force sort, whatever the block or the
// thread.
#pragma once

#include <vector>

#include "recommend/request.h"
#include "recommend/shortlist.h"

namespace fuserec {

struct Pick {
  Index item;
  double score;  // In the units of Dataset::ratings.value.
  Parts parts;
};

// One per thread.
class Ranker {
 public:
  static constexpr Index kBlock = 16;

  Ranker(const Request& request, Index most_users);

  // Starts on a block, and then gives the list of its k-th user.
  void load(const Index* users, Index n_users);
  const std::vector<Pick>& list(Index k);

 private:
  struct Member {
    Index user;
    UserView view;
    std::vector<Index> seen;  // Rising.
    float floor = 0;
  };

  void describe(Index k, Index user);
  void score_roughly(Index n_users);
  float add_correlation(const Member& member, float* scores) const;
  float rough_error(Index k) const;
  void shortlist(Index k);
  void list_own_candidates(Index k);
  void score_exactly(Index k, Index item);

  const Request& request_;
  std::vector<Member> members_;
  Panel latent_, linear_, chance_;  // The users' vectors.
  Panel tile_, scores_;
  Shortlist shortlist_;
  std::vector<Index> excluded_, items_;
  std::vector<Pick> picks_;
};

}  // namespace fuserec
