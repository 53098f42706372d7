// Who rated what: an edge per distinct pair of a user and an item, sorted by user.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "support/execution.h"

namespace fuserec {

// The edges as one side sees them.
struct Adjacency {
  Buckets edges;
  std::vector<Index> other;   // The row at the other end, in the order of edges.members.
  std::vector<Index> chunks;  // Boundaries of runs of rows with about equal work.

  Index rows() const { return count(edges.start) - 1; }
  Index degree(Index row) const { return edges.size(row); }
  const Index* others(Index row) const { return other.data() + edges.start[row]; }

  // Calls body(row, thread) on the rows that have edges.
  template <class Body>
  void for_each_row(Execution& execution, Body&& body) const {
    execution.for_each(count(chunks) - 1, 1, [&](Index chunk, int thread) {
      for (Index row = chunks[chunk]; row < chunks[chunk + 1]; ++row) {
        if (degree(row) > 0) body(row, thread);
      }
    });
  }
};

struct Graph {
  Adjacency users;
  Adjacency items;
  std::vector<Index> edge_of;  // Per rating. Empty if no pair repeats: then rating r is edge r.

  Graph(const Dataset& data, Execution& execution);
  // Of distinct pairs, sorted by user.
  Graph(Index n_users, Index n_items, const std::vector<Index>& user, const std::vector<Index>& item,
        Execution& execution);
  Index n_edges() const { return count(users.other); }
};

}  // namespace fuserec
