// Means and covariances of many rows, and algebra on the small matrices that result.
#pragma once

#include <functional>
#include <vector>

#include "support/execution.h"

namespace fuserec {

struct Covariance {
  std::vector<double> mean;
  Matrix covariance;
};

// Of rows that write(k, out) gives, each with weight(k).
Covariance covariance_of(Index n, Index width, const std::function<void(Index, double*)>& write,
                         const std::function<double(Index)>& weight, Execution& execution);

// A matrix W with W'W the inverse of the covariance, in the directions that vary at all. It has a row for
// each.
// Directions in which the standardised columns have a variance below `least` do not count.
Matrix whitening(const Covariance& moments, double least = 0);

Matrix product(const Matrix& a, const Matrix& b);
Matrix transposed(const Matrix& a);

}  // namespace fuserec
