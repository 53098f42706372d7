// Lists by the predicted rating alone, for a block of users. RatingCandidates leaves the few items that may
// be among the best, and these are scored exactly, through the Predictor. So a list is that of a brute-force
// sort, whatever the block or the thread.
#pragma once

#include <vector>

#include "recommend/rating_candidates.h"

namespace fuserec {

// The items that all users of the request may get. It is null if each has their own candidates.
std::shared_ptr<const Catalog> catalog_for(const Request& request, Execution& execution);

// One per thread.
class RatingLists {
 public:
  RatingLists(const Request& request, const Catalog* catalog, Index most_users);

  // Starts on a block, and then gives the list of its k-th user, once for each.
  void load(const Index* users, Index n_users);
  const std::vector<Pick>& list(Index k);

 private:
  void score_exactly(const QueryUser& query_user, Index item);

  const Request& request_;
  const Catalog* catalog_;
  std::vector<QueryUser> query_users_;
  std::optional<RatingCandidates> candidates_;
  std::vector<Pick> picks_;
};

}  // namespace fuserec
