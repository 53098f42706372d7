// The chance of each level of a discrete scale, given a prediction's mean m and standard deviation s.
//
// People use a scale in their own ways: some never give half stars, and some give only fives. With x_k the
// level and d = (x_k - m) / s, the chances are a softmax of
//
//   a_k + b_k m - c d^2 / 2 - c' sqrt(1 + d^2) + (the user's term) + (the item's term).
//
// A row's term is (w + w' log(1 + its ratings)) log(1 + its count of k / the count that a prior expects). The
// weights are fitted to leave-one-out predictions, with each rating taken out of the counts. Last, the
// chances are tilted by exp(t x_k), which is the least change that gives them the mean m.
#pragma once

#include <vector>

#include "fuserec/model.h"
#include "model/state.h"

namespace fuserec {

inline constexpr Index kMostLevels = 101;

// The distinct values of the ratings, rising. Empty unless they lie on a scale of at most kMostLevels.
std::vector<double> levels_of(const Dataset& data);

// Means and standard deviations are in the units of Dataset::ratings.value.
class LevelModel {
 public:
  // Without a factor stage there are no leave-one-out predictions, and the weights keep their prior: a normal
  // density at the levels.
  LevelModel(const ModelState& model, Execution& execution);

  const std::vector<double>& levels() const { return levels_; }
  Index size() const { return count(levels_); }
  // The nearest level.
  Index level_of(double value) const;

  // How often the row has each level. A row past those of the data has none.
  void count_levels(Role role, Index row, float* counts) const;
  void predict(double mean, double sd, const float* user_counts, const float* item_counts,
               double* chances) const;

 private:
  static constexpr Index kShared = 6;  // The weights that all levels share. They follow a and b.
  struct Example {
    double mean;
    Index level;
    std::vector<float> terms;
  };

  // The mean enters as its place on the scale, from -1/2 to 1/2.
  double place_of(double mean) const {
    return (mean - levels_.front()) / (levels_.back() - levels_.front()) - 0.5;
  }
  std::vector<float> terms(double mean, double sd, const float* user_counts, const float* item_counts) const;
  void write_logits(double mean, const std::vector<float>& terms, double* logits) const;
  double add_derivatives(const Example& example, std::vector<double>& gradient, Matrix& hessian) const;
  void fit(const std::vector<Example>& examples, Execution& execution);

  const Dataset& data_;
  std::vector<double> levels_;
  std::vector<double> prior_count_;
  std::vector<double> weights_;
  // Per side. Only rows with more ratings than levels have their counts stored, so these grow with the
  // ratings.
  std::vector<Index> stored_at_[2];
  std::vector<float> stored_counts_[2];
};

}  // namespace fuserec
