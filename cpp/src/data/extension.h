// What a prediction may add to the data of a fit: new users, new items, and ratings that the fit did not see.
#pragma once

#include <algorithm>
#include <vector>

#include "data/dataset.h"

namespace fuserec {

struct Extension {
  // Row k is user data.users.size + k, and likewise for items. The last row of each has no features and no
  // ratings: it stands for any id of which nothing is known.
  FeatureRows users;
  FeatureRows items;

  // Standardised, in canonical order, with as many context columns as the data. It may name new users and
  // items.
  Ratings history;
  std::vector<Index> history_users;  // Distinct, rising. The k-th has rows history_start[k] and up.
  std::vector<Index> history_start;

  Events events;            // In canonical order.
  SparseMatrix item_words;  // Of the new items.

  // The features of a user or an item of the data, or of one that is added here.
  static const double* features(const Side& side, const FeatureRows& added, Index row) {
    return row < side.size ? side.features.values.row(row) : added.values.row(row - side.size);
  }

  // The position in history_users, or -1.
  Index find_history(Index user) const {
    const auto found = std::lower_bound(history_users.begin(), history_users.end(), user);
    return found != history_users.end() && *found == user ? Index(found - history_users.begin()) : -1;
  }
};

}  // namespace fuserec
