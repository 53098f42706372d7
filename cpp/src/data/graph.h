// Who rated what: an edge per distinct pair of a user and an item, sorted by user.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "support/buffer.h"
#include "support/execution.h"
#include "support/shards.h"

namespace fuserec {

// The edges as one side sees them. It points into its Graph, or into the Dataset behind that.
struct Adjacency {
  const Index* start = nullptr;     // A row has the positions from its start up to the next row's.
  const Index* edge = nullptr;      // Per position: the number of the edge,
  const Index* other = nullptr;     // and the row at its other end.
  std::vector<Index> whole_degree;  // Per row, its edges in all shards.
  std::vector<Index> chunks;        // Boundaries of runs of rows with about equal work.

  Index rows() const { return count(whole_degree); }
  Index n_edges() const { return start[rows()]; }
  Index n_chunks() const { return count(chunks) - 1; }
  Index degree(Index row) const { return start[row + 1] - start[row]; }
  const Index* others(Index row) const { return other + start[row]; }

  // Calls body(row, thread) on the rows that have edges in this shard.
  template <class Body>
  void for_each_row(Execution& execution, Body&& body) const {
    execution.for_each(n_chunks(), 1, [&](Index chunk, int thread) {
      for (Index row = chunks[chunk]; row < chunks[chunk + 1]; ++row) {
        if (degree(row) > 0) body(row, thread);
      }
    });
  }
};

class Graph {
 public:
  Graph(const Dataset& data, const Shards& shards, Execution& execution);
  // User u has the distinct items from item[start[u]] up to item[start[u + 1]]. The edges get no numbers.
  Graph(Index n_items, std::vector<Index> start, std::vector<Index> item, const Shards& shards);
  Graph(const Graph&) = delete;

  Adjacency users;
  Adjacency items;
  std::vector<Index> edge_of;  // Per rating. Empty if no pair repeats: then rating r is edge r.

  Index n_edges() const { return users.n_edges(); }

 private:
  void connect(const Buckets& by_user, const Buckets& by_item, const Index* user, const Index* item,
               const Shards& shards, Execution& execution);

  Buckets by_user_, by_item_;
  Buffer<Index> user_;  // By the items' positions.
  std::vector<Index> item_;
};

}  // namespace fuserec
