// Model::context_effects. The model shrinks its effects of context and spreads them over many terms, which is
// right for predicting and leaves no valid interval. So the average effects are estimated afresh from
//
//   rating = user's level + item's level + X effect + error,         X: a flag per level, and per missing
//   value.
//
// With Z what the two levels leave of X, effect = H^-1 Z'rating, H = Z'X + I. The levels have a small ridge,
// so a context that never changes within a user is still compared between users. The I is a weak prior, which
// gives wide intervals to effects that cannot be told apart. A user's errors share their taste, and an item's
// too, so the variance is the largest of the sandwich estimates by user and by item, and that of independent
// errors.
#include <cmath>

#include "fuserec/model.h"
#include "linalg/covariance.h"
#include "linalg/dense.h"
#include "model/state.h"
#include "support/require.h"

namespace fuserec {
namespace {

constexpr double kLevelRidge = 0.25;
constexpr double kMeanRidge = 3;  // For the levels that are taken off the errors.
constexpr int kSweeps = 30;

class Flags {
 public:
  Flags(const Dataset& data, Execution& execution) : data_(data) {
    for (const Index n_levels : data.context_levels) first_.push_back(first_.back() + n_levels + 1);
    share.resize(width());
    for (Index r = 0; r < data.size(); ++r) for_set(r, [&](Index flag) { share[flag] += 1; });
    for (double& value : share) value /= data.size();
    for (const Index side : {0, 1}) levels_[side] = Matrix(owners(side).size, width());
    for (int sweep = 0; sweep < 2 * kSweeps; ++sweep) update_levels(sweep % 2, execution);
  }

  Index width() const { return first_.back(); }
  Index first(Index column) const {
    return first_[column] + 1;
  }  // The flag before it is for a missing value.
  const Side& owners(Index side) const { return side == 0 ? data_.users : data_.items; }
  Index owner(Index side, Index r) const { return side == 0 ? data_.ratings.user[r] : data_.ratings.item[r]; }

  template <class Visit>
  void for_set(Index r, Visit visit) const {
    for (Index c = 0; c < data_.ratings.context.cols; ++c) visit(first(c) + data_.ratings.context(r, c));
  }

  // out += factor * row r of Z
  void add_left(Index r, double factor, double* out) const {
    const double *user = levels_[0].row(owner(0, r)), *item = levels_[1].row(owner(1, r));
    for (Index k = 0; k < width(); ++k) out[k] -= factor * (share[k] + user[k] + item[k]);
    for_set(r, [&](Index flag) { out[flag] += factor; });
  }

  std::vector<double> share;  // Of the ratings, per flag.

 private:
  void update_levels(Index side, Execution& execution) {
    const Buckets& ratings = owners(side).ratings;
    execution.for_each(owners(side).size, 256, [&](Index row, int) {
      std::vector<double> sum(width());
      for (const Index* r = ratings.begin(row); r != ratings.end(row); ++r) add_left(*r, 1, sum.data());
      double* level = levels_[side].row(row);
      for (Index k = 0; k < width(); ++k)
        level[k] += (sum[k] - kLevelRidge * level[k]) / (ratings.size(row) + kLevelRidge);
    });
  }

  const Dataset& data_;
  std::vector<Index> first_{0};
  Matrix levels_[2];
};

std::vector<double> without_levels(const Side& side, std::vector<double> errors) {
  for (const Index row : side.rated) {
    double sum = 0;
    for (const Index* r = side.ratings.begin(row); r != side.ratings.end(row); ++r) sum += errors[*r];
    const double level = sum / (side.ratings.size(row) + kMeanRidge);
    for (const Index* r = side.ratings.begin(row); r != side.ratings.end(row); ++r) errors[*r] -= level;
  }
  return errors;
}

// The covariance of Z'error, if the errors of different rows of this side are independent.
Matrix clustered(const Flags& flags, Index side, const std::vector<double>& errors, Execution& execution) {
  const Side& owners = flags.owners(side);
  const std::vector<double> left = without_levels(flags.owners(1 - side), errors);
  const auto score = [&](Index k, double* out) {
    std::fill_n(out, flags.width(), 0.0);
    const Index row = owners.rated[k];
    for (const Index* r = owners.ratings.begin(row); r != owners.ratings.end(row); ++r)
      flags.add_left(*r, left[*r], out);
  };
  const double n = count(owners.rated);
  Matrix meat =
      covariance_of(count(owners.rated), flags.width(), score, [](Index) { return 1; }, execution).covariance;
  for (double& value : meat.values) value *= n * n / std::max(n - 1, 1.0);
  return meat;
}

// A row per level: itself, less the average of its column's levels.
Matrix contrasts(const Dataset& data, const Flags& flags) {
  Matrix rows(flags.width() - count(data.context_levels), flags.width());
  for (Index c = 0, row = 0; c < count(data.context_levels); ++c) {
    const Index first = flags.first(c), end = first + data.context_levels[c];
    for (Index flag = first; flag < end; ++flag, ++row) {
      for (Index k = first; k < end; ++k)
        rows(row, k) = (k == flag) - flags.share[k] / (1 - flags.share[first - 1]);
    }
  }
  return rows;
}

double mean_square(const std::vector<double>& values) {
  return dot(values.data(), values.data(), count(values)) / count(values);
}

}  // namespace

ContextEffects Model::context_effects(const Runtime& runtime) const {
  require_ratings(*state_->data, "an effect of context");
  const Dataset& data = *state_->data;
  if (data.context_levels.empty()) return {};
  Execution execution(runtime);
  const Flags flags(data, execution);
  const Index width = flags.width();

  std::vector<double> errors = data.ratings.value;
  const double mean = std::accumulate(errors.begin(), errors.end(), 0.0) / data.size();
  Matrix gram(width, width), right_side(width, 1), bread(width, width);
  for (Index r = 0; r < data.size(); ++r) {
    if (r % 4096 == 0) execution.poll();
    flags.add_left(r, errors[r] -= mean, right_side.row(0));
    flags.for_set(r, [&](Index flag) { flags.add_left(r, 1, gram.row(flag)); });
  }
  for (Index a = 0; a < width; ++a) {
    for (Index b = 0; b < width; ++b) bread(a, b) = (gram(a, b) + gram(b, a)) / 2 + (a == b);
  }
  require(!std::isnan(invert_positive_definite(bread.row(0), width)),
          "the effects of context cannot be estimated");
  const double prior_variance = mean_square(errors);
  const std::vector<double> effect = product(bread, right_side).values;
  const double average = dot(flags.share.data(), effect.data(), width);
  for (Index r = 0; r < data.size(); ++r) {
    errors[r] += average;
    flags.for_set(r, [&](Index flag) { errors[r] -= effect[flag]; });
  }

  const double noise = mean_square(without_levels(data.items, without_levels(data.users, errors)));
  for (double& value : gram.values) value *= noise;
  const Matrix weights = product(contrasts(data, flags), bread);
  ContextEffects found{product(weights, right_side).values, std::vector<double>(weights.rows), {}};
  for (const Matrix& meat :
       {gram, clustered(flags, 0, errors, execution), clustered(flags, 1, errors, execution)}) {
    const Matrix weighted_meat = product(weights, meat);
    for (Index k = 0; k < weights.rows; ++k) {
      const double* row = weights.row(k);
      const double variance = dot(weighted_meat.row(k), row, width) + prior_variance * dot(row, row, width);
      found.std[k] = std::max(found.std[k], data.scale * std::sqrt(std::max(variance, 0.0)));
    }
  }
  for (double& value : found.effect) value *= data.scale;
  for (Index c = 0; c < count(data.context_levels); ++c) {
    for (Index level = 0; level < data.context_levels[c]; ++level) {
      found.n_ratings.push_back(Index(std::lround(flags.share[flags.first(c) + level] * data.size())));
    }
  }
  return found;
}

}  // namespace fuserec
