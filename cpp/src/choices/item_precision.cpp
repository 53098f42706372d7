#include "choices/item_precision.h"

#include <cmath>

#include "choices/kernels.h"
#include "support/prefetch.h"

namespace fuserec {
namespace {

constexpr float kRidge = 30;
constexpr float kDropout = 0.6f;  // The ridge grows by this share of G_ll.
constexpr float kActivityPower = 0.4f;
constexpr float kPopularityPower = 0.4f;  // Neighbours are those with the largest G_jl / G_ll to this power.
// These three bound the cost. The work on G is at most kMostPerUser per choice, and its size is a fixed dense
// block and a few entries per choice.
constexpr Index kMostPerUser = 1000;
constexpr Index kDenseItems = 3000;
constexpr Index kMostPerRow = 512;

// X with the items renumbered by falling popularity. A user with very many items is represented by a sample.
// An item's row of G needs all users, so every shard gets all of X, and works out some of the rows.
struct RankedChoices {
  explicit RankedChoices(const Choices& choices);

  const Index* items_of(Index user) const { return rank.data() + start[user]; }
  Index size_of(Index user) const { return start[user + 1] - start[user]; }

  std::vector<Index> item_at;      // By rank.
  std::vector<Index> start, rank;  // Each user's items.
  std::vector<float> weight;       // Per user: W, scaled to a mean of 1 over the choices.
  Buckets users;                   // Per rank that this shard takes.
  const Shards& shards;
};

RankedChoices::RankedChoices(const Choices& choices) : item_at(choices.n_items), shards(*choices.shards) {
  const std::vector<Index> counts = choices.item_counts();
  std::iota(item_at.begin(), item_at.end(), 0);
  std::stable_sort(item_at.begin(), item_at.end(), [&](Index a, Index b) { return counts[a] > counts[b]; });
  std::vector<Index> rank_of(choices.n_items), sizes;
  for (Index r = 0; r < choices.n_items; ++r) rank_of[item_at[r]] = r;
  rank.reserve(choices.all.size());
  for (Index user = 0; user < choices.n_users(); ++user) {
    const History history = choices.of(user);
    const Index first = count(rank);
    for (const Choice& choice : history) {
      if (history.size <= kMostPerUser ||
          scramble(1, shards.first_user + user, choice.item) % history.size < kMostPerUser)
        rank.push_back(rank_of[choice.item]);
    }
    weight.push_back(std::pow(float(std::max(history.size, 1)), -kActivityPower));
    sizes.push_back(count(rank) - first);
  }
  rank = shards.joined(std::move(rank));
  weight = shards.joined(std::move(weight));
  sizes = shards.joined(std::move(sizes));
  start.assign(sizes.size() + 1, 0);
  std::partial_sum(sizes.begin(), sizes.end(), start.begin() + 1);
  double total = 0;
  for (Index user = 0; user < count(sizes); ++user) total += double(weight[user]) * sizes[user];
  for (float& w : weight) w *= float(count(rank) / std::max(total, 1e-9));
  users = runs_by_key(choices.n_items, start, [&](Index k) { return shards.takes(rank[k]) ? rank[k] : -1; });
}

// What the regressions need of G, by rank. Below the diagonal, the rows of the most popular items are whole,
// and each other row has its strongest entries.
struct Gram {
  Gram(const RankedChoices& x, Index n_neighbours, Execution& execution);

  static Offset dense_start(Index row) { return Offset(row) * (row - 1) / 2; }

  std::vector<float> diagonal, dense;
  SparseMatrix sparse;
  std::vector<SparseEntries> neighbours;  // Row j holds G_Nj, by rising rank.
};

Gram::Gram(const RankedChoices& x, Index n_neighbours, Execution& execution) {
  const Index n = count(x.item_at);
  diagonal.resize(n);
  neighbours.resize(n);
  dense.resize(dense_start(std::min(n, kDenseItems)));
  std::vector<float> root(n), inverse_root(n);
  for (Index j = 0; j < n; ++j) {
    for (const Index* user = x.users.begin(j); user != x.users.end(j); ++user) diagonal[j] += x.weight[*user];
  }
  x.shards.add(diagonal.data(), n);
  for (Index j = 0; j < n; ++j) {
    root[j] = std::pow(diagonal[j] + 1e-6f, kPopularityPower);
    inverse_root[j] = 1 / root[j];
  }
  PerThread<RowSums> all_sums(execution);
  PerThread<SparseEntries> rows(execution);
  sparse = build_rows(n, n, execution, [&](Index j, int thread, SparseEntries& lower) {
    RowSums& sums = all_sums[thread];
    sums.cover(n);
    for (const Index *user = x.users.begin(j), *end = x.users.end(j); user != end; ++user) {
      if (end - user > 1) prefetch(x.items_of(user[1]), x.size_of(user[1]));
      sums.add_to_all(x.items_of(*user), x.size_of(*user), x.weight[*user]);
    }
    SparseEntries& row = rows[thread];
    row.clear();
    sums.drain(j, row);

    // An entry's strength is about its cosine, up to a factor that the row shares.
    for (SparseEntry& entry : row) entry.value *= inverse_root[entry.column];
    lower.resize(row.size());
    Index n_lower = 0;
    for (const SparseEntry entry : row) {
      lower[n_lower] = entry;
      n_lower += entry.column < j;
    }
    lower.resize(n_lower);
    // A rare item has few entries that are more than noise.
    if (j >= kDenseItems)
      keep_strongest(lower, std::min<Offset>(kMostPerRow, 32 + Offset(16) * x.users.size(j)));
    keep_strongest(row, std::min<Offset>(n_neighbours, 16 + Offset(8) * x.users.size(j)));
    for (SparseEntries* entries : {&lower, &row}) {
      for (SparseEntry& entry : *entries) entry.value *= root[entry.column];
    }
    std::sort(row.begin(), row.end(), [](const auto& a, const auto& b) { return a.column < b.column; });
    neighbours[j] = row;
    if (j >= kDenseItems) return;
    for (const SparseEntry& entry : lower) dense[dense_start(j) + entry.column] = entry.value;
    lower.clear();
  });
  sparse = joined_rows(std::move(sparse), x.shards);
  x.shards.add(dense.data(), count(dense));
}

// Solves one item's regression at a time.
class Regression {
 public:
  Regression(const Gram& gram, Index n_neighbours)
      : gram_(gram),
        place_(gram.diagonal.size()),
        system_(n_neighbours, n_neighbours),
        row_(n_neighbours + 1) {}

  // Replaces G_Nj by b_Nj.
  void solve(SparseEntries& near) {
    const Index n = count(near);
    Panel vectors(kSolverVectors, n);
    for (Index a = 0; a < n; ++a) place_[near[a].column] = std::uint8_t(a + 1);
    for (Index a = 0; a < n; ++a) {
      if (a + 1 < n) prefetch(row_of(gram_.sparse, near[a + 1].column));
      gather(near, a);
      vectors(0, a) = near[a].value;
      vectors(1, a) = kRidge + (1 + kDropout) * gram_.diagonal[near[a].column];
    }
    solve_ridge(system_, n, vectors);
    for (Index a = 0; a < n; ++a) {
      near[a].value = vectors(0, a);
      place_[near[a].column] = 0;
    }
  }

 private:
  // Writes row a of G_NN to the left of the diagonal, and zeros up to the end of that cache line.
  void gather(const SparseEntries& near, Index a) {
    const Index l = near[a].column;
    float* out = system_.row(a);
    std::fill(out + a, out + whole_lines(a), 0.0f);
    if (l < kDenseItems) {
      const float* row = gram_.dense.data() + Gram::dense_start(l);
      for (Index b = 0; b < a; ++b) out[b] = row[near[b].column];
      return;
    }
    const SparseRow row = row_of(gram_.sparse, l);
    const std::uint8_t* place = place_.data();
    float* placed = row_.data();
    std::fill_n(placed + 1, a, 0.0f);
    for (Index k = 0; k < row.size; ++k) placed[place[row.column[k]]] = row.value[k];
    std::copy_n(placed + 1, a, out);
  }

  const Gram& gram_;
  std::vector<std::uint8_t> place_;  // Per rank: 1 + its position among the neighbours, or 0.
  Panel system_;
  std::vector<float> row_;
};

// B', with the weights of item j's regression in row j.
SparseMatrix regress_items(const Choices& choices, Index n_neighbours, Execution& execution) {
  const RankedChoices x(choices);
  Gram gram(x, n_neighbours, execution);
  PerThread<std::optional<Regression>> regressions(execution);
  std::vector<Index> rank_of(choices.n_items);
  execution.for_each(choices.n_items, 32, [&](Index j, int thread) {
    if (!regressions[thread]) regressions[thread].emplace(gram, n_neighbours);
    if (x.shards.takes(j)) regressions[thread]->solve(gram.neighbours[j]);
    rank_of[x.item_at[j]] = j;
  });
  return build_rows(choices.n_items, choices.n_items, execution, [&](Index item, int, SparseEntries& out) {
    out = std::move(gram.neighbours[rank_of[item]]);
    for (SparseEntry& entry : out) entry.column = x.item_at[entry.column];
  });
}

}  // namespace

SparseMatrix fit_item_precision(const Choices& choices, Index n_neighbours, Execution& execution) {
  return strongest_transposed(joined_rows(regress_items(choices, n_neighbours, execution), *choices.shards),
                              2 * n_neighbours, execution);
}

}  // namespace fuserec
