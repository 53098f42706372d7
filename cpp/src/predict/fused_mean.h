// The fused model's mean for any user and item: known, new, or with further ratings folded in.
#pragma once

#include <map>
#include <vector>

#include "data/extension.h"
#include "model/state.h"

namespace fuserec {

class FusedMean {
 public:
  FusedMean(const ModelState& model, const Extension& extension, Execution& execution);

  // `context` is a known level or -1 per context column, or null.
  double operator()(Index user, Index item, const Index* context) const;
  // What the level of one context column adds.
  double context_effect(Index user, Index item, Index column, Index level) const;

  // For kUserTerm, a user's beta or an item's y; for kItemTerm, an item's alpha or a user's x.
  const double* coefficients(Index term, Index owner) const;
  const double* features(Index term, Index partner) const;

  // How far the mean may be off because the user or the item has no ratings.
  double unrated_variance(Index user, Index item) const;

  // Updates the coefficients of the history's users, and of its items that the fit had no ratings of. Per row
  // of the history, `target` is what the mean should explain, and `precision` how much that counts.
  void fold_in(const std::vector<double>& target, const std::vector<double>& precision, Execution& execution);

 private:
  Index n_ratings(Index term, Index owner) const;
  void fold_in_owner(Index term, Index owner, const std::vector<Index>& rows,
                     const std::vector<double>& target, const std::vector<double>& precision,
                     std::vector<double>& updated) const;

  const ModelState& model_;
  const Dataset& data_;
  const Extension& extension_;
  Matrix new_coefficients_[2];
  std::map<Index, std::vector<double>> folded_[2];
};

}  // namespace fuserec
