#include "fused/mean/design.h"

#include <algorithm>
#include <map>

#include "data/limits.h"
#include "support/require.h"

namespace fuserec {
namespace {

// Prior precisions of a common level, in standardised ratings.
constexpr double kContextPrior = 100;
constexpr double kAfterFactorsPrior = 5000;

Term side_term(const Side& owners, const std::vector<Index>& owner, const std::vector<Index>& partner,
               const Matrix& features) {
  return {owners.size, owner.data(), partner.data(), &owners.ratings, &features, owners.rated};
}

}  // namespace

Design::Design(const Dataset& data, bool after_factors) {
  terms_.push_back(side_term(data.users, data.ratings.user, data.ratings.item, data.items.features.values));
  terms_.push_back(side_term(data.items, data.ratings.item, data.ratings.user, data.users.features.values));
  if (!data.context_levels.empty()) add_context_terms(data);
  for (Index t = 0; t < count(terms_); ++t) {
    const double prior = after_factors ? kAfterFactorsPrior : t >= kUserContextTerm ? kContextPrior : 0;
    terms_[t].ridge = prior / std::max(count(terms_[t].rated), 1);
  }
}

void Design::add_context_terms(const Dataset& data) {
  const Grid<Index>& context = data.ratings.context;
  std::map<std::vector<Index>, Index> cells;
  std::vector<Index> key;
  for (Index r = 0; r < data.size(); ++r) {
    key.assign(context.row(r), context.row(r) + context.cols);
    cell_.push_back(cells.try_emplace(key, count(cells)).first->second);
  }
  const Index width = std::accumulate(data.context_levels.begin(), data.context_levels.end(), 0);
  require(Offset(count(cells)) * width <= limits::kCoefficients, cells.size(), " distinct contexts x ", width,
          " levels are more than the limit of ", limits::kCoefficients);
  cell_features_ = Matrix(count(cells), width);
  for (const auto& [levels, cell] : cells) {
    for (Index c = 0, first = 0; c < context.cols; first += data.context_levels[c++]) {
      if (levels[c] >= 0) cell_features_(cell, first + levels[c]) = 1;
    }
  }
  terms_.push_back(side_term(data.users, data.ratings.user, cell_, cell_features_));
  terms_.push_back(side_term(data.items, data.ratings.item, cell_, cell_features_));

  for (Index c = 0; c < context.cols; ++c) {
    std::vector<Index>& level = levels_.emplace_back(data.size());
    for (Index r = 0; r < data.size(); ++r) level[r] = context(r, c);
    const Buckets& ratings =
        level_ratings_.emplace_back(data.context_levels[c], data.size(), [&](Index r) { return level[r]; });
    for (const Index like : {kUserTerm, kItemTerm}) {
      Term term{
          data.context_levels[c], level.data(), terms_[like].partner, &ratings, terms_[like].features, {}};
      // A constant alone would only repeat the common level of the two terms above.
      const Side& described = like == kUserTerm ? data.items : data.users;
      if (described.scaling.centre.empty()) term.features = &no_features_;
      for (Index k = 0; k < term.n_owners; ++k) {
        if (ratings.size(k) > 0) term.rated.push_back(k);
      }
      term.fusion_factor = double(count(terms_[like].rated)) / std::max(count(term.rated), 1);
      terms_.push_back(std::move(term));
    }
  }
}

Coefficients Design::zeros() const {
  Coefficients coefficients;
  for (const Term& term : terms_) coefficients.emplace_back(term.n_owners, term.features->cols);
  return coefficients;
}

}  // namespace fuserec
