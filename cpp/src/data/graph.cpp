#include "data/graph.h"

namespace fuserec {
namespace {

constexpr Index kChunkWork = 4096;  // In edges.
constexpr Index kRowWork = 24;

void connect(Adjacency& side, const std::vector<Index>& other_end, Execution& execution) {
  side.other.resize(other_end.size());
  execution.for_each(count(other_end), 1 << 16,
                     [&](Index k, int) { side.other[k] = other_end[side.edges.members[k]]; });
  Index work = kChunkWork;
  for (Index row = 0; row < side.rows(); work += kRowWork + side.degree(row++)) {
    if (work < kChunkWork) continue;
    side.chunks.push_back(row);
    work = 0;
  }
  side.chunks.push_back(side.rows());
}

}  // namespace

Graph::Graph(const Dataset& data, Execution& execution) {
  const Ratings& ratings = data.ratings;
  if (data.n_blocks() == count(data.users.rated)) {
    users.edges = data.users.ratings;
    items.edges = data.items.ratings;
    connect(users, ratings.item, execution);
    connect(items, ratings.user, execution);
    return;
  }
  std::vector<Index> user, item, latest_edge(data.items.size, -1);
  for (Index r = 0; r < data.size(); ++r) {
    Index& edge = latest_edge[ratings.item[r]];
    if (edge < 0 || user[edge] != ratings.user[r]) {
      edge = count(user);
      user.push_back(ratings.user[r]);
      item.push_back(ratings.item[r]);
    }
    edge_of.push_back(edge);
  }
  if (count(user) == data.size()) edge_of.clear();
  Graph pairs(data.users.size, data.items.size, user, item, execution);
  users = std::move(pairs.users);
  items = std::move(pairs.items);
}

Graph::Graph(Index n_users, Index n_items, const std::vector<Index>& user, const std::vector<Index>& item,
             Execution& execution) {
  users.edges = Buckets(n_users, count(user), [&](Index e) { return user[e]; });
  items.edges = Buckets(n_items, count(item), [&](Index e) { return item[e]; });
  connect(users, item, execution);
  connect(items, user, execution);
}

}  // namespace fuserec
