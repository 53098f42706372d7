#include "fused/unrated.h"

#include <algorithm>

namespace fuserec {
namespace {

constexpr Index kNeighbours = 50;
constexpr Index kMostCompared = 2000;  // An even sample of this size keeps the search linear.

}  // namespace

Population::Population(const Side& side, const Matrix& coefficients)
    : mean(coefficients.cols, 0.0), variance(coefficients.cols, 0.0) {
  // Measured from one member, so that a wholly fused coefficient keeps its value exactly.
  const double* origin = coefficients.row(side.rated.front());
  for (const Index row : side.rated) {
    const double share = double(side.ratings.size(row)) / count(side.ratings.members);
    for (Index c = 0; c < coefficients.cols; ++c) {
      mean[c] += share * (coefficients(row, c) - origin[c]);
      variance[c] += share * square(coefficients(row, c) - origin[c]);
    }
  }
  for (Index c = 0; c < coefficients.cols; ++c) {
    variance[c] = std::max(variance[c] - square(mean[c]), 0.0);
    mean[c] += origin[c];
  }
}

void borrow_coefficients(const Side& side, const Matrix& coefficients, const Population& population,
                         const double* features, double* out) {
  std::copy(population.mean.begin(), population.mean.end(), out);
  const auto varies = [](double variance) { return variance > 0; };
  if (features == nullptr || std::none_of(population.variance.begin(), population.variance.end(), varies))
    return;

  const Matrix& all = side.features.values;
  const Index stride = (count(side.rated) + kMostCompared - 1) / kMostCompared;
  std::vector<std::pair<double, Index>> by_distance;
  for (Index k = 0; k < count(side.rated); k += stride) {
    double distance = 0;
    for (Index c = 0; c < all.cols; ++c) distance += square(all(side.rated[k], c) - features[c]);
    by_distance.emplace_back(distance, side.rated[k]);
  }
  const auto last = by_distance.begin() + std::min(kNeighbours - 1, count(by_distance) / 5);
  std::nth_element(by_distance.begin(), last, by_distance.end());
  const double radius = last->first * (1 + 1e-9);  // All ties count, whatever their ids.

  std::vector<double> shift(coefficients.cols, 0.0);
  double total_weight = 0;
  for (const auto& [distance, row] : by_distance) {
    if (distance > radius) continue;
    const double weight = side.ratings.size(row);
    total_weight += weight;
    for (Index c = 0; c < coefficients.cols; ++c) shift[c] += weight * (coefficients(row, c) - out[c]);
  }
  for (Index c = 0; c < coefficients.cols; ++c) out[c] += shift[c] / total_weight;
}

}  // namespace fuserec
