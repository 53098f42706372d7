// Lists for a block of users. The Sieve leaves the few items that may be among the best, and these are
// scored exactly, through the Predictor. So a list is that of a brute-force sort, whatever the block or the
// thread.
#pragma once

#include <vector>

#include "recommend/sieve.h"

namespace fuserec {

struct Pick {
  Index item;
  double score;  // In the units of Dataset::ratings.value.
  Parts parts;
};

// One per thread.
class Ranker {
 public:
  Ranker(const Request& request, Index most_users);

  // Starts on a block, and then gives the list of its k-th user, once for each.
  void load(const Index* users, Index n_users);
  const std::vector<Pick>& list(Index k);

 private:
  void score_exactly(const QueryUser& query_user, Index item);

  const Request& request_;
  std::vector<QueryUser> query_users_;
  std::optional<Sieve> sieve_;
  std::vector<Index> own_;
  std::vector<Pick> picks_;
};

}  // namespace fuserec
