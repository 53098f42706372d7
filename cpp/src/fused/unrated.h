// Fused coefficients for a user or an item that has no ratings: the mean of those of its nearest neighbours
// by features (the thesis, end of section 2.4.2). Each counts by its number of ratings, as future ratings
// will.
#pragma once

#include <vector>

#include "data/dataset.h"

namespace fuserec {

// The mean and variance of each coefficient over a side.
struct Population {
  Population() = default;
  Population(const Side& side, const Matrix& coefficients);

  std::vector<double> mean;
  std::vector<double> variance;
};

// `features` is a row of FeatureRows, or null for one that is not described.
void borrow_coefficients(const Side& side, const Matrix& coefficients, const Population& population,
                         const double* features, double* out);

}  // namespace fuserec
