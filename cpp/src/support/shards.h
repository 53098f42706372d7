// The processes that share one fit. Each holds a run of the users, with their rows, and a copy of all that is
// known of the items. They all run the same code, and meet wherever it sums over users.
//
// This class is the usual case of one process, where there is nothing to do. A transport derives from it.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>
#include <vector>

#include "support/numeric.h"

namespace fuserec {

class Shards {
 public:
  virtual ~Shards() = default;

  Index index = 0;
  Index size = 1;
  Index first_user = 0;  // The index that this shard's user 0 has among all users.

  // Every shard must make the same calls in the same order. add() replaces the values by their sums over the
  // shards, which are taken in the shards' order. broadcast() replaces the bytes by those of one shard.
  virtual void add(float*, Offset) const {}
  virtual void add(double*, Offset) const {}
  virtual void broadcast(Index /*from*/, void*, Offset /*bytes*/) const {}

  // Work that needs no particular users, such as an item's regression, is dealt out in turn.
  bool takes(Index task) const { return size == 1 || task % size == index; }

  // The sum of a double, or of a struct of doubles.
  template <class Doubles>
  Doubles total(Doubles own) const {
    static_assert(alignof(Doubles) == alignof(double) && std::is_trivially_copyable_v<Doubles>);
    double values[sizeof(Doubles) / sizeof(double)];
    std::memcpy(values, &own, sizeof values);
    add(values, Offset(std::size(values)));
    std::memcpy(static_cast<void*>(&own), values, sizeof values);
    return own;
  }

  void add_counts(std::vector<Index>& counts) const {
    if (size == 1) return;
    std::vector<double> exact(counts.begin(), counts.end());
    add(exact.data(), count(exact));
    std::copy(exact.begin(), exact.end(), counts.begin());
  }

  // Gives every shard the first one's values. This is for results, such as eigenvectors, that may come out
  // quite differently on another kind of CPU.
  void agree(std::vector<double>& values) const {
    broadcast(0, values.data(), Offset(values.size() * sizeof(double)));
  }

  // Where each shard's n things begin among those of all shards, and their total.
  std::vector<Offset> starts(Offset n) const {
    std::vector<double> counts(size + 1);
    counts[index + 1] = double(n);
    add(counts.data(), count(counts));
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    return {counts.begin(), counts.end()};
  }

  // The entries of all shards, one after the other.
  template <class T>
  std::vector<T> joined(std::vector<T> own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size == 1) return own;
    const std::vector<Offset> start = starts(Offset(own.size()));
    std::vector<T> all(start.back());
    std::copy(own.begin(), own.end(), all.begin() + start[index]);
    own = std::vector<T>();
    for (Index from = 0; from < size; ++from)
      broadcast(from, all.data() + start[from], (start[from + 1] - start[from]) * Offset(sizeof(T)));
    return all;
  }
};

inline const Shards kAlone;

}  // namespace fuserec
