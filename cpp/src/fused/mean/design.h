// The fused model's mean is a sum of terms  coefficients[owner] . features[partner]:
//
//   0  each user's beta over the item features        1  each item's alpha over the user features
//
// and with context columns, whose levels are coded one-hot:
//
//   2  each user's over the context                   3  each item's over the context
//   4 + 2c  each level of column c over the item features, and  5 + 2c  over the user features.
//
// Each coordinate of a term is fused across the owners that have ratings.
#pragma once

#include <deque>
#include <vector>

#include "data/dataset.h"

namespace fuserec {

// A matrix per term: a row per owner, a column per feature.
using Coefficients = std::vector<Matrix>;

inline constexpr Index kUserTerm = 0, kItemTerm = 1, kUserContextTerm = 2, kItemContextTerm = 3;
inline constexpr Index kFirstLevelTerm = 4;

struct Term {
  Index n_owners = 0;
  const Index* owner = nullptr;    // Per rating; -1 if the term does not apply.
  const Index* partner = nullptr;  // Per rating: a row of `features`.
  const Buckets* ratings = nullptr;
  const Matrix* features = nullptr;
  std::vector<Index> rated;  // The owners that have ratings.

  // Even terms take user_fusion and odd ones item_fusion, times this. It gives a context level, which has few
  // fellows, the same pull towards them as a user or an item has.
  double fusion_factor = 1;
  // The objective gains ridge/2 times each squared coefficient. Fusion leaves the owners' common level free,
  // which overfits for context, and where the factor stage has fitted that level already. 0 in the thesis.
  double ridge = 0;
};

class Design {
 public:
  Design(const Dataset& data, bool after_factors);
  Design(const Design&) = delete;

  const std::vector<Term>& terms() const { return terms_; }
  Coefficients zeros() const;

 private:
  void add_context_terms(const Dataset& data);

  std::vector<Term> terms_;
  std::vector<Index> cell_;  // Per rating: its row of cell_features_, which has one per distinct context.
  Matrix cell_features_;
  Matrix no_features_;
  std::deque<std::vector<Index>> levels_;
  std::deque<Buckets> level_ratings_;
};

}  // namespace fuserec
