#include "data/graph.h"

namespace fuserec {
namespace {

constexpr Index kChunkWork = 4096;  // In edges.
constexpr Index kRowWork = 24;

Adjacency adjacency(const std::vector<Index>& start, const Index* edge, const Index* other,
                    const Shards& shards) {
  Adjacency side{start.data(), edge, other, std::vector<Index>(start.size() - 1), {}};
  Index work = kChunkWork;
  for (Index row = 0; row < side.rows(); work += kRowWork + side.degree(row++)) {
    side.whole_degree[row] = side.degree(row);
    if (work < kChunkWork) continue;
    side.chunks.push_back(row);
    work = 0;
  }
  side.chunks.push_back(side.rows());
  shards.add_counts(side.whole_degree);
  return side;
}

}  // namespace

Graph::Graph(const Dataset& data, const Shards& shards, Execution& execution) {
  const Ratings& ratings = data.ratings;
  if (data.n_blocks() == count(data.users.rated)) {
    connect(data.users.ratings, data.items.ratings, ratings.user.data(), ratings.item.data(), shards,
            execution);
    return;
  }
  std::vector<Index> user, latest_edge(data.items.size, -1);
  for (Index r = 0; r < data.size(); ++r) {
    Index& edge = latest_edge[ratings.item[r]];
    if (edge < 0 || user[edge] != ratings.user[r]) {
      edge = count(user);
      user.push_back(ratings.user[r]);
      item_.push_back(ratings.item[r]);
    }
    edge_of.push_back(edge);
  }
  if (count(user) == data.size()) edge_of.clear();
  by_user_ = Buckets(data.users.size, count(user), [&](Index e) { return user[e]; });
  by_item_ = Buckets(data.items.size, count(user), [&](Index e) { return item_[e]; });
  connect(by_user_, by_item_, user.data(), item_.data(), shards, execution);
}

Graph::Graph(Index n_items, std::vector<Index> start, std::vector<Index> item, const Shards& shards)
    : item_(std::move(item)) {
  by_user_.start = std::move(start);
  by_item_ = runs_by_key(n_items, by_user_.start, [&](Index e) { return item_[e]; });
  users = adjacency(by_user_.start, nullptr, item_.data(), kAlone);
  items = adjacency(by_item_.start, nullptr, by_item_.members.data(), shards);
}

void Graph::connect(const Buckets& by_user, const Buckets& by_item, const Index* user, const Index* item,
                    const Shards& shards, Execution& execution) {
  user_.resize(by_item.members.size());
  execution.for_each(count(user_), 1 << 16, [&](Index k, int) { user_[k] = user[by_item.members[k]]; });
  users = adjacency(by_user.start, by_user.members.data(), item, kAlone);
  items = adjacency(by_item.start, by_item.members.data(), user_.data(), shards);
}

}  // namespace fuserec
