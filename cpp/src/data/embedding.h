// A truncated SVD of who rated what. With R the 0/1 matrix and d the degrees,
//
//   diag(d_user)^-p R diag(d_item)^-p  ~  U S V',     R ~ (d_user^p U S) (d_item^p V)'.
//
// The two brackets are the embeddings. The scaling keeps the busiest rows from taking all the directions.
#pragma once

#include <cstdint>
#include <vector>

#include "data/graph.h"
#include "linalg/panel.h"

namespace fuserec {

struct Embedding {
  Panel users;
  Panel items;
  std::vector<float> singular_values;  // Falling. Fewer than asked for if R has a lower rank.
};

Embedding embed(const Graph& graph, Index rank, int iterations, std::uint64_t seed, const Shards& shards,
                Execution& execution);

// A user's embedding is the sum, over their items, of this weight times the item's embedding.
float embedding_weight(Index item_degree);

// A reproducible number in [-1, 1) for each seed, row and column.
float scatter(std::uint64_t seed, Index row, Index column);

}  // namespace fuserec
