#include "links/item_links.h"

#include <cmath>

#include "linalg/dense.h"

namespace fuserec {

ItemLinks::ItemLinks(const PrecisionMatrices& matrices, double new_item_precision)
    : diagonal_(matrices.diagonal) {
  diagonal_.push_back(new_item_precision);
  // Each entry counts from both ends. Those from the later item come first, which leaves each row sorted.
  const std::vector<PrecisionMatrices::Entry>& entries = matrices.entries;
  const Index n = count(entries);
  Buckets ends(count(diagonal_), 2 * n,
               [&](Index k) { return k < n ? entries[k].item_b : entries[k - n].item_a; });
  start_ = std::move(ends.start);
  for (const Index k : ends.members) {
    partner_.push_back(k < n ? entries[k].item_a : entries[k - n].item_b);
    value_.push_back(entries[k % n].shared);
  }
}

ItemLinks::Definite ItemLinks::make_definite(const Index* items, Index n) const {
  constexpr double kShrinkStep = 0.85;
  std::vector<Index> linked;
  double unlinked_log_determinant = 0;
  for (Index k = 0; k < n; ++k) {
    bool any = false;
    for_links(items[k], items, n, [&](Index, double value) { any = any || value != 0; });
    if (any) {
      linked.push_back(items[k]);
    } else {
      unlinked_log_determinant += std::log(diagonal(items[k]));
    }
  }
  const auto log_determinant = [&](double shrinkage) {
    Matrix matrix(count(linked), count(linked));
    for (Index k = 0; k < matrix.rows; ++k) {
      matrix(k, k) = diagonal(linked[k]);
      for_links(linked[k], linked.data(), matrix.rows,
                [&](Index l, double value) { matrix(k, l) = shrinkage * value; });
    }
    return unlinked_log_determinant + invert_positive_definite(matrix.values.data(), matrix.rows);
  };
  if (const double whole = log_determinant(1); !std::isnan(whole)) return {1, whole};
  double shrinkage = kShrinkStep;
  while (shrinkage > 1e-3 && std::isnan(log_determinant(shrinkage))) shrinkage *= kShrinkStep;
  shrinkage = shrinkage > 1e-3 ? shrinkage * kShrinkStep : 0;  // One step more, to stay clear of singular.
  return {shrinkage, log_determinant(shrinkage)};
}

}  // namespace fuserec
