#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/numeric.h"

namespace fuserec {

// Positions 0..n-1 grouped by a key, in their own order within a group (a counting sort).
struct Buckets {
  std::vector<Index> start;  // Group g is members[start[g]] .. members[start[g + 1] - 1].
  std::vector<Index> members;

  Buckets() = default;

  // A position whose key is negative is left out.
  template <class KeyOf>
  Buckets(Index n_groups, Index n, KeyOf key_of) : Buckets(n_groups, n, key_of, [](Index k) { return k; }) {}

  // The members are member_of(position), which is called in rising order.
  template <class KeyOf, class MemberOf>
  Buckets(Index n_groups, Index n, KeyOf key_of, MemberOf member_of) : start(n_groups + 1, 0) {
    for (Index k = 0; k < n; ++k) {
      if (const Index key = key_of(k); key >= 0) ++start[key + 1];
    }
    std::partial_sum(start.begin(), start.end(), start.begin());
    members.resize(start.back());
    std::vector<Index> next(start.begin(), start.end() - 1);
    for (Index k = 0; k < n; ++k) {
      if (const Index key = key_of(k); key >= 0) members[next[key]++] = member_of(k);
    }
  }

  // The same for keys that never fall.
  static Buckets of_sorted(Index n_groups, const std::vector<Index>& keys) {
    Buckets runs;
    runs.start.assign(n_groups + 1, 0);
    for (Index k = 0; k < count(keys); ++k) runs.start[keys[k] + 1] = k + 1;
    for (Index group = 0; group < n_groups; ++group)
      runs.start[group + 1] = std::max(runs.start[group], runs.start[group + 1]);
    runs.members.resize(keys.size());
    std::iota(runs.members.begin(), runs.members.end(), 0);
    return runs;
  }

  Index size(Index group) const { return start[group + 1] - start[group]; }
  const Index* begin(Index group) const { return members.data() + start[group]; }
  const Index* end(Index group) const { return members.data() + start[group + 1]; }
};

// Positions lie in runs, where run g is from start[g] up to start[g + 1]. For each key, these are the runs
// that have it, rising. A negative key is left out.
template <class KeyOf>
Buckets runs_by_key(Index n_keys, const std::vector<Index>& start, KeyOf key_of) {
  Index run = 0;
  return Buckets(n_keys, start.back(), key_of, [&](Index k) {
    while (start[run + 1] <= k) ++run;
    return run;
  });
}

}  // namespace fuserec
