// The shared precision values, by item: what a set of items that no user of the fit rated has for a matrix.
#pragma once

#include <algorithm>
#include <vector>

#include "links/matrices.h"

namespace fuserec {

class ItemLinks {
 public:
  ItemLinks() = default;
  // An item past those of the matrices has no links, and the given precision.
  ItemLinks(const PrecisionMatrices& matrices, double new_item_precision);

  double diagonal(Index item) const { return diagonal_[std::min(item, count(diagonal_) - 1)]; }

  // The items linked to this one, rising, and the shared values. A value is 0 if only some users' are not.
  struct Row {
    const Index* item;
    const double* value;
    Index size;
  };
  Row row(Index item) const {
    item = std::min(item, count(diagonal_) - 1);
    return {partner_.data() + start_[item], value_.data() + start_[item], start_[item + 1] - start_[item]};
  }

  // Calls visit(position, shared value) for each of the n rising items that is linked to `item`.
  template <class Visit>
  void for_links(Index item, const Index* items, Index n, Visit visit) const {
    const Row links = row(item);
    for (Index k = 0; k < links.size && n > 0; ++k) {
      const Index* at = items;  // A binary search without branches, which could not be predicted.
      for (Index length = n; length > 1; length -= length / 2)
        at += at[length / 2] <= links.item[k] ? length / 2 : 0;
      if (*at == links.item[k]) visit(Index(at - items), links.value[k]);
    }
  }

  // The submatrix for n rising items need not be positive definite. Its links times `shrinkage` make one that
  // is.
  struct Definite {
    double shrinkage;
    double log_determinant;
  };
  Definite make_definite(const Index* items, Index n) const;

 private:
  std::vector<double> diagonal_;
  std::vector<Index> start_;
  std::vector<Index> partner_;
  std::vector<double> value_;
};

}  // namespace fuserec
