// The data as every stage sees it: checked, standardised, and in an order that does not depend on the
// input's.
#pragma once

#include <vector>

#include "data/features.h"
#include "fuserec/data.h"
#include "support/buckets.h"

namespace fuserec {

// Users or items.
struct Side {
  Index size = 0;  // Rows without ratings included.
  FeatureScaling scaling;
  FeatureRows features;
  std::vector<Index> sparse_group_end;

  // Derived by Dataset::index().
  Buckets ratings;           // The rows of Dataset::ratings that each one has. Users' are consecutive.
  std::vector<Index> rated;  // Those that have any.
};

struct Dataset {
  // value = (rating - centre) / scale. Sorted by user, block and item.
  Ratings ratings;
  double centre = 0;
  double scale = 1;
  Side users;
  Side items;
  std::vector<Index> context_levels;  // Per context column.

  // A block is a run of ratings that one precision matrix covers, so it holds no item twice. It is a whole
  // user, unless pairs repeat. If they often do, it is a user in one context; if rarely, repeats are set
  // apart.
  std::vector<Index> block_start;
  bool blocks_follow_context = false;

  // The range of the ratings in the caller's units, and whether they take few distinct values within it.
  double lowest = 0;
  double highest = 0;
  bool discrete = false;

  // Only the choice model reads these. The events are sorted by user and item.
  Events events;
  SparseMatrix item_words;
  // Derived by index().
  double mean_value = 0;
  double typical_count = 1;  // Of the events: the geometric mean of those above 0.

  Dataset() = default;
  explicit Dataset(const Data& data);

  // Fills in the derived members here and of both sides.
  void index();

  // These two go back to the caller's units.
  void restore_units(std::vector<double>& values) const;
  Ratings ratings_as_given() const;

  Index size() const { return count(ratings.value); }
  bool timed() const { return !ratings.time.empty() || !events.time.empty(); }
  Index n_blocks() const { return count(block_start) - 1; }
};

// Refuses to do `what` for a model that was fitted on events alone.
void require_ratings(const Dataset& data, const char* what);

}  // namespace fuserec
