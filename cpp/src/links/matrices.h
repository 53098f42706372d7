// Every user's precision matrix, stored as one shared value per entry and a user's own only where it differs.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "data/dataset.h"

namespace fuserec {

struct PrecisionMatrices {
  std::vector<double> diagonal;  // Shared, per item.

  // The entries off the diagonal that are not zero for everyone, sorted, with item_a < item_b.
  struct Entry {
    Index item_a, item_b;
    Index n_raters;
    double shared;
    bool operator<(const Entry& other) const {
      return std::tie(item_a, item_b) < std::tie(other.item_a, other.item_b);
    }
  };
  std::vector<Entry> entries;

  // Sorted. The two ratings are rows of one block of the Dataset, a <= b, and the same row on the diagonal.
  struct Own {
    Index rating_a, rating_b;
    double value;
    bool operator<(const Own& other) const {
      return std::tie(rating_a, rating_b) < std::tie(other.rating_a, other.rating_b);
    }
  };
  std::vector<Own> own;

  // A user's value between two of their ratings, in either order, given that of the entry.
  double value(Index rating_a, Index rating_b, double shared) const {
    const Own wanted{std::min(rating_a, rating_b), std::max(rating_a, rating_b), shared};
    const auto found = std::lower_bound(own.begin(), own.end(), wanted);
    return found != own.end() && !(wanted < *found) ? found->value : shared;
  }
};

}  // namespace fuserec
