// One call for lists: its checked options, and what all its users share.
#pragma once

#include <utility>
#include <vector>

#include "choices/history.h"
#include "predict/predictor.h"

namespace fuserec {

// The index under which a Predictor knows a user or an item of a request.
inline Index user_row(const Predictor& predictor, Index user) {
  return user < 0 ? predictor.n_users() : user;
}
inline Index item_row(const Predictor& predictor, Index item) {
  return item < 0 ? predictor.n_items() : item;
}

inline bool holds(const std::vector<Index>& rising, Index item) {
  return std::binary_search(rising.begin(), rising.end(), item);
}

// Pairs, to be looked up by user.
class ItemsByUser {
 public:
  explicit ItemsByUser(const Pairs& pairs);
  void append(Index user, std::vector<Index>& items) const;  // Rising, and each once.

 private:
  std::vector<std::pair<Index, Index>> pairs_;
};

// The context of an occasion as a Predictor takes it: empty if no level is known.
std::vector<Index> known_levels(const ModelState& model, const Occasion& occasion);

// Refuses a result with more rows than an Index counts.
void check_list_rows(Offset n_rows);

// A user who is to get a list. Items rise.
struct QueryUser {
  Index user = -1;  // As in the request.
  UserView view;
  std::vector<Choice> history;
  std::vector<Index> seen;
  std::vector<Index> excluded;        // For this user alone.
  std::vector<Index> own_candidates;  // If the request has pairs of candidates.
};

// An entry of a list.
struct Pick {
  Index item;
  double score;
  Parts parts;
  Index because = -1;

  // The order of a list.
  bool operator<(const Pick& other) const {
    return score > other.score || (score == other.score && item < other.item);
  }
};

class Request {
 public:
  Request(const ModelState& state, const RecommendOptions& given, const Additions& additions,
          Execution& execution);

  // With the new ones.
  Index n_users() const { return model.data->users.size + extension.users.values.rows - 1; }
  Index n_items() const { return model.data->items.size + extension.items.values.rows - 1; }
  const Index* context() const { return levels.empty() ? nullptr : levels.data(); }

  void describe(Index user, QueryUser& query_user) const;
  Index n_candidates(Index user) const;
  // Whether the item is excluded for the user, or seen where that rules it out.
  bool bars(const QueryUser& query_user, Index item) const;
  Parts predict(const QueryUser& query_user, Index item) const;

  const ModelState& model;
  const RecommendOptions& options;
  const std::unique_ptr<const Predictor> predictor;  // Null if the model has no ratings.

 private:
  const Extension own_extension_;  // In place of the predictor's.

 public:
  const Extension& extension;
  const std::vector<Index> levels;
  std::vector<Index> excluded_items;             // Rising.
  std::optional<std::vector<Index>> candidates;  // Rising.

 private:
  const ItemsByUser excluded_;
  std::optional<ItemsByUser> own_candidates_;
};

}  // namespace fuserec
