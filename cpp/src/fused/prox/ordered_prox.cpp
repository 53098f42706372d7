#include "fused/prox/ordered_prox.h"

#include <numeric>

namespace fuserec {
namespace {

constexpr Index kShort = 24;

void insertion_sort(const OrderedProx::Member* from, Index n, OrderedProx::Member* to) {
  for (Index k = 0; k < n; ++k) {
    const OrderedProx::Member member = from[k];
    Index place = k;
    for (; place > 0 && to[place - 1].force > member.force; --place) to[place] = to[place - 1];
    to[place] = member;
  }
}

}  // namespace

// The forces have a smooth distribution, so sorting them into even buckets leaves little for an insertion
// sort.
void OrderedProx::sort_by_force(Index begin, Index end, double lowest, double highest) {
  Member* run = members_.data() + begin;
  const Index n = end - begin, n_buckets = n;
  const double per_force = (n_buckets - 1) / (highest - lowest);
  if (n <= kShort || !(per_force > 0 && per_force < kInfinity)) return insertion_sort(run, n, run);

  const auto bucket = [&](const Member& member) {
    const double place = (member.force - lowest) * per_force;
    return place > 0 ? static_cast<Index>(place) : 0;
  };
  bucket_end_.assign(n_buckets + 1, 0);
  for (Index k = 0; k < n; ++k) ++bucket_end_[bucket(run[k]) + 1];
  const bool crowded = *std::max_element(bucket_end_.begin(), bucket_end_.end()) > kShort;
  std::partial_sum(bucket_end_.begin(), bucket_end_.end(), bucket_end_.begin());
  if (count(sorted_) < n) sorted_.resize(n);
  for (Index k = 0; k < n; ++k) sorted_[bucket_end_[bucket(run[k])]++] = run[k];
  for (Index b = 0, first = 0; crowded && b < n_buckets; first = bucket_end_[b++]) {
    if (bucket_end_[b] - first <= kShort) continue;
    std::sort(sorted_.begin() + first, sorted_.begin() + bucket_end_[b],
              [](const Member& x, const Member& y) { return x.force < y.force; });
  }
  insertion_sort(sorted_.data(), n, run);
}

}  // namespace fuserec
