// One call for lists: its checked options, and what all its users share.
#pragma once

#include <utility>
#include <vector>

#include "recommend/catalog.h"

namespace fuserec {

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

// A user who is to get a list. Items rise.
struct QueryUser {
  Index user = -1;  // As in the request.
  UserView view;
  std::vector<Index> seen;
  std::vector<Index> excluded;
  Panel chance;     // One row, for a blend: their vector in the Exposure,
  float floor = 0;  // and their floor.
};

struct Request {
  Request(const ModelState& state, const Predictor& with, const RecommendOptions& given,
          Execution& execution);
  Request(const Request&) = delete;

  const Index* context() const { return levels.empty() ? nullptr : levels.data(); }
  void describe(Index user, QueryUser& query_user) const;

  const ModelState& model;
  const Predictor& predictor;
  const RecommendOptions& options;
  const std::vector<Index> levels;
  const ItemsByUser excluded;
  std::optional<ItemsByUser> own_candidates;

  const Exposure* exposure = nullptr;  // Null when ranking by rating.
  const Catalog* catalog = nullptr;    // Null if users have their own candidates.

 private:
  bool changes_items() const;

  std::optional<Catalog> own_catalog_;
};

}  // namespace fuserec
