// The first pass over the items, for a block of users: rough scores, by matrix products in single precision,
// with a bound on how far off they can be. It leaves each user the few items that may be among their best.
#pragma once

#include <vector>

#include "recommend/catalog.h"
#include "recommend/shortlist.h"

namespace fuserec {

class RatingCandidates {
 public:
  RatingCandidates(const Request& request, const Catalog& catalog, Index most_users);

  void score(const QueryUser* query_users, Index n_users);
  // Once for each user of the block. It holds no item that they have seen, or that is excluded.
  const std::vector<Index>& shortlist(Index k);

 private:
  struct Row {
    float error = 0;
    std::vector<Index> left_out;  // Positions.
  };

  void prepare(Index k, const QueryUser& query_user);
  float add_correlation(Index k, const QueryUser& query_user);

  const Request& request_;
  const Catalog& catalog_;
  Panel latent_, linear_;  // The users' vectors.
  std::vector<Row> rows_;
  Panel tile_;
  Panel scores_;
  Shortlist shortlist_;
  std::vector<Index> linked_, items_;
};

}  // namespace fuserec
