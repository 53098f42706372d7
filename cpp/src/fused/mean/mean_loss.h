// The smooth part of the objective as a function of the coefficients, for fixed precision matrices:
//
//   1/2 sum_i e_i' Omega_i e_i + ridge,      e = weight * (target - mean).
//
// It sees the coefficients as one flat vector of columns. A column is one coordinate of one term over the
// owners that have ratings, which is the unit that fusion acts on.
#pragma once

#include <vector>

#include "fused/precision/block_matrices.h"
#include "fused/problem.h"
#include "support/execution.h"

namespace fuserec {

struct Column {
  Index term;
  Index coordinate;
  Offset first;  // In the flat vector.
  Index size;
};

class MeanLoss {
 public:
  MeanLoss(const Problem& problem, Execution& execution);

  const std::vector<Column>& columns() const { return columns_; }
  Offset size() const { return size_; }
  std::vector<double> flatten(const Coefficients& coefficients) const;
  Coefficients unflatten(const std::vector<double>& x) const;

  void residuals(const std::vector<double>& x, std::vector<double>& residual);

  // Returns the loss at x, and fills in the residuals e and the gradient.
  double evaluate(const std::vector<double>& x, const BlockMatrices& omega, std::vector<double>& residual,
                  std::vector<double>& gradient);

  // The diagonal of the Hessian, as it would be without correlations.
  void curvature(const BlockMatrices& omega, std::vector<double>& diagonal);

 private:
  struct Padded {
    Matrix coefficients, features;
    Offset first;
  };
  struct Task {  // Owners rated[begin..end) of a term.
    Index term, begin, end;
  };

  // Copies x into padded_, and returns twice its ridge term.
  double load(const std::vector<double>& x);
  void fill_residuals(Index begin, Index end, double* residual) const;

  // out = for each owner, the sum of factor_ times features; `finish` maps (sum, position, term) to the
  // result.
  template <class Finish>
  void sum_over_owners(bool squared, std::vector<double>& out, Finish finish);

  const Problem& problem_;
  Execution& execution_;
  std::vector<Column> columns_;
  Offset size_ = 0;
  std::vector<Padded> padded_;
  std::vector<Matrix> squared_features_;
  std::vector<Task> tasks_;
  Buffer<double> factor_;  // Per rating.
  PerThread<std::vector<double>> totals_;
};

}  // namespace fuserec
