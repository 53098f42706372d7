#include "predict/fused_mean.h"

#include <cmath>

#include "linalg/dense.h"

namespace fuserec {

FusedMean::FusedMean(const ModelState& model, const Extension& extension, Execution& execution)
    : model_(model), data_(*model.data), extension_(extension) {
  for (const Index term : {kUserTerm, kItemTerm}) {
    const FeatureRows& rows = term == kUserTerm ? extension.users : extension.items;
    const Matrix& known = model.fused->coefficients[term];
    new_coefficients_[term] = Matrix(rows.values.rows, known.cols);
    execution.for_each(rows.values.rows, 64, [&](Index row, int) {
      borrow_coefficients(model.owners(term), known, model.fused->populations[term],
                          rows.described[row] ? rows.values.row(row) : nullptr,
                          new_coefficients_[term].row(row));
    });
  }
}

const double* FusedMean::coefficients(Index term, Index owner) const {
  if (const auto found = folded_[term].find(owner); found != folded_[term].end()) return found->second.data();
  const Matrix& known = model_.fused->coefficients[term];
  return owner < known.rows ? known.row(owner) : new_coefficients_[term].row(owner - known.rows);
}

const double* FusedMean::features(Index term, Index partner) const {
  return term == kUserTerm ? Extension::features(data_.items, extension_.items, partner)
                           : Extension::features(data_.users, extension_.users, partner);
}

Index FusedMean::n_ratings(Index term, Index owner) const {
  const Side& side = model_.owners(term);
  return owner < side.size ? side.ratings.size(owner) : 0;
}

double FusedMean::context_effect(Index user, Index item, Index column, Index level) const {
  if (level < 0) return 0;
  const std::vector<Index>& levels = data_.context_levels;
  const Index coordinate = std::accumulate(levels.begin(), levels.begin() + column, level);
  double effect = 0;
  for (const Index side : {kUserTerm, kItemTerm}) {
    const Index owner = side == kUserTerm ? user : item, partner = side == kUserTerm ? item : user;
    const Matrix& by_owner = model_.fused->coefficients[kUserContextTerm + side];
    const Matrix& by_level = model_.fused->coefficients[kFirstLevelTerm + 2 * column + side];
    effect += owner < by_owner.rows ? by_owner(owner, coordinate)
                                    : model_.fused->populations[kUserContextTerm + side].mean[coordinate];
    effect += dot(by_level.row(level), features(side, partner), by_level.cols);
  }
  return effect;
}

double FusedMean::operator()(Index user, Index item, const Index* context) const {
  double mean =
      dot(coefficients(kUserTerm, user), features(kUserTerm, item), new_coefficients_[kUserTerm].cols) +
      dot(coefficients(kItemTerm, item), features(kItemTerm, user), new_coefficients_[kItemTerm].cols);
  for (Index c = 0; context != nullptr && c < count(data_.context_levels); ++c) {
    mean += context_effect(user, item, c, context[c]);
  }
  return mean;
}

double FusedMean::unrated_variance(Index user, Index item) const {
  double total = 0;
  for (const Index term : {kUserTerm, kItemTerm}) {
    const Index owner = term == kUserTerm ? user : item;
    if (n_ratings(term, owner) > 0 || folded_[term].count(owner) > 0) continue;
    const std::vector<double>& variance = model_.fused->populations[term].variance;
    const double* partner = features(term, term == kUserTerm ? item : user);
    for (Index c = 0; c < count(variance); ++c) total += variance[c] * square(partner[c]);
  }
  return total;
}

// A Gaussian update. The prior is centred on the present coefficients, with the variance of everybody's,
// narrowed by the ratings that the fit saw. In units of its root, a wholly fused coordinate simply stays.
void FusedMean::fold_in_owner(Index term, Index owner, const std::vector<Index>& rows,
                              const std::vector<double>& target, const std::vector<double>& precision,
                              std::vector<double>& updated) const {
  const std::vector<double>& variance = model_.fused->populations[term].variance;
  const Index width = count(variance);
  Matrix hessian(width, width);
  std::vector<double> right_side(width, 0.0), scaled(width);
  const auto observe = [&](const Pairs& pairs, Index row, double weight, double error) {
    const double* partner = features(term, term == kUserTerm ? pairs.item[row] : pairs.user[row]);
    for (Index c = 0; c < width; ++c) scaled[c] = partner[c] * std::sqrt(variance[c]);
    for (Index a = 0; a < width; ++a) {
      right_side[a] += weight * error * scaled[a];
      for (Index b = 0; b < width; ++b) hessian(a, b) += weight * scaled[a] * scaled[b];
    }
  };
  for (Index k = 0; k < n_ratings(term, owner); ++k) {
    const Index r = model_.owners(term).ratings.begin(owner)[k];
    const double noise = model_.errors.noise_variance * (model_.factors ? square(model_.factors->sd[r]) : 1);
    observe(data_.ratings, r, model_.errors.links.diagonal(data_.ratings.item[r]) / noise, 0);
  }
  const Ratings& history = extension_.history;
  for (const Index row : rows) {
    const double mean = (*this)(history.user[row], history.item[row], history.context.row(row));
    observe(history, row, precision[row], target[row] - mean);
  }
  for (Index c = 0; c < width; ++c) hessian(c, c) += 1;
  updated.assign(coefficients(term, owner), coefficients(term, owner) + width);
  if (std::isnan(invert_positive_definite(hessian.values.data(), width))) return;
  for (Index c = 0; c < width; ++c)
    updated[c] += std::sqrt(variance[c]) * dot(hessian.row(c), right_side.data(), width);
}

void FusedMean::fold_in(const std::vector<double>& target, const std::vector<double>& precision,
                        Execution& execution) {
  const Ratings& history = extension_.history;
  for (const Index term : {kUserTerm, kItemTerm}) {
    const std::vector<double>& variance = model_.fused->populations[term].variance;
    if (std::accumulate(variance.begin(), variance.end(), 0.0) == 0) continue;
    std::map<Index, std::vector<Index>> rows_of;
    for (Index row = 0; row < count(history.value); ++row) {
      if (term == kUserTerm) rows_of[history.user[row]].push_back(row);
      if (term == kItemTerm && n_ratings(term, history.item[row]) == 0)
        rows_of[history.item[row]].push_back(row);
    }
    const std::vector<std::pair<Index, std::vector<Index>>> owners(rows_of.begin(), rows_of.end());
    std::vector<std::vector<double>> updated(owners.size());
    execution.for_each(count(owners), 16, [&](Index k, int) {
      fold_in_owner(term, owners[k].first, owners[k].second, target, precision, updated[k]);
    });
    for (Index k = 0; k < count(owners); ++k) folded_[term][owners[k].first] = std::move(updated[k]);
  }
}

}  // namespace fuserec
