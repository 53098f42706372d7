// The first pass over the items, for a block of users: rough scores, by matrix products in single precision,
// with a bound on how far off they can be. It leaves each user the few items that may be among their best.
//
// A blend first scores the head of the catalog, which sets a bar. Further on S <= |user's vector| |item's|,
// and the rating has a ceiling, so from some tile on no item can reach the bar. Before that, a tile needs
// its ratings only if some S in it is large enough.
#pragma once

#include <vector>

#include "recommend/request.h"
#include "recommend/shortlist.h"

namespace fuserec {

class Sieve {
 public:
  Sieve(const Request& request, Index most_users);

  void score(const QueryUser* query_users, Index n_users);
  // Once for each user of the block. It holds no item that they have rated, or that is excluded.
  const std::vector<Index>& shortlist(Index k);

 private:
  struct Vectors {
    Panel latent, linear, chance;
  };
  struct Row {
    float floor = 0;
    float error = 0;
    float ceiling = 0;  // Of the rough scores, without the logarithm.
    float bar = 0;
    Index n_tiles = 0;           // That are scored.
    std::vector<Index> touched;  // Positions with a term of correlation, and then those left out.
    Index first_left_out = 0;
  };

  void prepare(Index k, const QueryUser& query_user);
  float add_correlation(Index k, const QueryUser& query_user);
  // Row r of `chance` is that of the user order_[r].
  void add_tile(const Panel& chance, Index n_users, Index tile);
  void add_exposure(const Panel& chance, Index n_users, Index tile);
  Index tile_length(Index tile) const;
  Index tiles_in_reach(Index k);
  Index n_scored(Index k) const;

  const Request& request_;
  const Catalog& catalog_;
  Vectors vectors_, packed_;  // Per user, and for those that a product takes.
  std::vector<Index> order_, hopeful_;
  std::vector<Row> rows_;
  Panel tile_;
  Panel scores_;  // Zero between blocks, so that a user costs only the tiles in their reach.
  Shortlist shortlist_;
  std::vector<Index> linked_, items_;
};

}  // namespace fuserec
