#include "fused/admm/entries.h"

#include <utility>

namespace fuserec {

std::vector<PrecisionMatrices::Entry> co_rated_entries(const Problem& problem) {
  const Dataset& data = problem.data;
  std::vector<PrecisionMatrices::Entry> entries;
  std::vector<Index> n_raters(data.items.size, 0), partners;
  for (Index item = 0; item < count(problem.may_correlate); ++item) {
    if (!problem.may_correlate[item]) continue;
    for (const Index* r = data.items.ratings.begin(item); r != data.items.ratings.end(item); ++r) {
      const Index end = *std::upper_bound(data.block_start.begin(), data.block_start.end(), *r);
      for (Index other = *r + 1; other < end; ++other) {
        const Index partner = data.ratings.item[other];
        if (problem.may_correlate[partner] && n_raters[partner]++ == 0) partners.push_back(partner);
      }
    }
    std::sort(partners.begin(), partners.end());
    for (const Index partner : partners)
      entries.push_back({item, partner, std::exchange(n_raters[partner], 0), 0});
    partners.clear();
  }
  return entries;
}

PrecisionMatrices with_entries(PrecisionMatrices matrices, std::vector<PrecisionMatrices::Entry> entries) {
  for (const PrecisionMatrices::Entry& old : matrices.entries) {
    const auto found = std::lower_bound(entries.begin(), entries.end(), old);
    if (found != entries.end() && !(old < *found)) found->shared = old.shared;
  }
  matrices.entries = std::move(entries);
  return matrices;
}

}  // namespace fuserec
