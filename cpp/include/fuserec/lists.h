// Top-N lists, similar items, and the reasons for a prediction.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "fuserec/data.h"
#include "fuserec/options.h"

namespace fuserec {

// When and in which context a rating would be given.
struct Occasion {
  std::vector<Index> context;  // Empty, or a level code per context column; -1 if missing.
  double time = std::numeric_limits<double>::quiet_NaN();
};

enum class RankBy {
  blend,   // How likely the user is to choose the item and, if the model has ratings, to like it.
  rating,  // The predicted rating alone.
};

// Here any negative index is a user or an item of which nothing is known, so that several can be told apart.
struct RecommendOptions {
  Index n = 10;
  RankBy rank_by = RankBy::blend;
  bool exclude_seen = true;  // Leave out what the user rated or has an event with, in the fit or in the call.
  Pairs exclude;
  std::vector<Index> exclude_items;              // For all users.
  std::optional<std::vector<Index>> candidates;  // Empty: all items, the new ones included.
  std::optional<Pairs> candidate_pairs;          // Each user's own candidates, in place of the above.
  Occasion occasion;                             // Without a time, trends are those at the end of the data.
  bool reasons = false;  // Fill in Recommendations::because. This and the next need RankBy::blend.
  double diversity = 0;  // From 0 to 1: how much an item loses for being like one above it.
  Runtime runtime;
};

// A row per recommended item: the users in the order asked for, and each one's items by falling score, then
// by rising index. A user gets fewer than n rows if fewer items are left.
struct Recommendations {
  std::vector<Index> user;
  std::vector<Index> rank;  // From 1.
  std::vector<Index> item;
  // The log probability of a choice that is liked, roughly. For RankBy::rating, the unclipped prediction.
  std::vector<double> score;
  std::vector<double> prediction;  // These two are those of Model::predict, and empty without ratings.
  std::vector<double> std;
  // If asked for: the user's own item that adds the most to the score, or -1 if none adds to it.
  std::vector<Index> because;
};

// The items in the order asked for, each with those most like it. One of which nothing is known has no rows.
struct SimilarItems {
  std::vector<Index> item;
  std::vector<Index> rank;  // From 1.
  std::vector<Index> similar_item;
  std::vector<double> score;  // From 0 to 1.
};

// One part of a prediction.
struct Reason {
  enum class Kind {
    baseline,      // An average user's rating of an average item.
    user_offset,   // How this user rates any item.
    item_offset,   // How any user rates this item.
    item_feature,  // The user's liking of the item's feature `index`, which is `value`.
    user_feature,  // The item's appeal to the user's feature `index`, which is `value`.
    similar_item,  // Taste that the user showed by giving the rating `value` to the item `index`.
    other_taste,   // Taste that no single rating accounts for.
    linked_item,   // The user's rating `value` of the item `index`, whose errors correlate with this one's.
    same_item,     // The user's ratings of this very item, where pairs repeat.
    context,       // The level `value` of the context column `index`.
    time,          // The user's ratings near this time.
  };
  Kind kind;
  Index index;
  double value;
  double contribution;
};

}  // namespace fuserec
