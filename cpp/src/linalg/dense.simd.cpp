#include "linalg/dense.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "support/numeric.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

// A row-major matrix is the column-major matrix of its transpose.
using Columns = Eigen::Map<Eigen::MatrixXd>;
using ConstColumns = Eigen::Map<const Eigen::MatrixXd>;
using Block = Eigen::Ref<Eigen::MatrixXd>;
using ConstBlock = Eigen::Ref<const Eigen::MatrixXd>;

constexpr int kLeafSize = 32;

// Eigen takes seconds to compile each form of product, so every product here takes one of these two forms.
void add_product(double scale, const ConstBlock& a, const ConstBlock& b, Block out) {
  out.noalias() += scale * a * b;
}
void add_product_transposed(double scale, const ConstBlock& a, const ConstBlock& b, Block out) {
  out.noalias() += scale * a * b.transpose();
}

// The sweep operator on an aligned copy of fixed width. Its pivots are the squared diagonal of the Cholesky
// factor, and sweeping every index leaves minus the inverse.
template <int Width>
double invert_leaf(Block matrix) {
  using Column = Eigen::Matrix<double, Width, 1>;
  const Eigen::Index n = matrix.rows();
  Eigen::Matrix<double, Width, Width> swept = Eigen::Matrix<double, Width, Width>::Zero();
  swept.topLeftCorner(n, n) = matrix;
  double log_determinant = 0, product = 1;
  for (Eigen::Index k = 0; k < n; ++k) {
    const double pivot = swept(k, k);
    if (!(pivot > 0)) return kNaN;
    product *= pivot;
    if (product > 1e100 || product < 1e-100) log_determinant += std::log(std::exchange(product, 1.0));
    const Column column = swept.col(k);
    const Column scaled = column * (1 / pivot);
    for (Eigen::Index j = 0; j < n; ++j) swept.col(j) -= column[j] * scaled;
    swept.col(k) = scaled;
    for (Eigen::Index j = 0; j < n; ++j) swept(k, j) = scaled[j];
    swept(k, k) = -1 / pivot;
  }
  matrix = -swept.topLeftCorner(n, n);
  return log_determinant + std::log(product);
}

// Block Cholesky, with the inverse built on the way back so that nearly all work is matrix products:
//   [P Q; Q' R]^-1 = [P^-1 + W S^-1 W', -W S^-1; -S^-1 W', S^-1],   W = P^-1 Q,   S = R - Q'W.
double invert(Block matrix) {
  const Eigen::Index n = matrix.rows();
  if (n <= 4) return invert_leaf<4>(matrix);
  if (n <= 8) return invert_leaf<8>(matrix);
  if (n <= 16) return invert_leaf<16>(matrix);
  if (n <= 24) return invert_leaf<24>(matrix);
  if (n <= kLeafSize) return invert_leaf<kLeafSize>(matrix);
  const Eigen::Index head = (n / 2 + 7) / 8 * 8, tail = n - head;
  auto p = matrix.topLeftCorner(head, head), q = matrix.topRightCorner(head, tail);
  auto r = matrix.bottomRightCorner(tail, tail), q_transposed = matrix.bottomLeftCorner(tail, head);
  const double head_log_determinant = invert(p);
  if (std::isnan(head_log_determinant)) return kNaN;
  Eigen::MatrixXd w = Eigen::MatrixXd::Zero(head, tail);
  add_product(1, p, q, w);
  add_product(-1, q_transposed, w, r);
  const double tail_log_determinant = invert(r);
  if (std::isnan(tail_log_determinant)) return kNaN;
  add_product(-1, w, r, q.setZero());
  add_product_transposed(-1, q, w, p);
  q_transposed = q.transpose();
  return head_log_determinant + tail_log_determinant;
}

}  // namespace

double invert_positive_definite(double* matrix, Index n) { return invert(Columns(matrix, n, n)); }

// These are the steps of Eigen's SelfAdjointEigenSolver. That class also compiles a blocked product of
// reflections that it never runs, which takes longer than all the rest.
void symmetric_eigen(double* matrix, Index n, double* eigenvalues) {
  if (n == 0) return;
  // Eigen's loops round differently before the first aligned entry, so they work on an aligned copy.
  Eigen::MatrixXd vectors = Columns(matrix, n, n);
  // The steps square the entries, which must neither overflow nor underflow.
  const double largest = vectors.cwiseAbs().maxCoeff(), scale = largest > 0 ? largest : 1;
  Eigen::MatrixXd reflections = vectors / scale;
  Eigen::VectorXd weights(n - 1), scratch(n);
  Eigen::internal::tridiagonalization_inplace(reflections, weights);
  Eigen::VectorXd diagonal = reflections.diagonal(), subdiagonal = reflections.diagonal(-1);
  vectors.setIdentity();
  for (Index k = n - 2, size = 1; k >= 0; --k, ++size) {
    vectors.bottomRightCorner(size, size)
        .applyHouseholderOnTheLeft(reflections.col(k).tail(size - 1), weights[k], scratch.data());
  }
  constexpr int kMostStepsPerRow = 30;
  Eigen::internal::computeFromTridiagonal_impl(diagonal, subdiagonal, kMostStepsPerRow, true, vectors);
  std::copy_n(vectors.data(), vectors.size(), matrix);
  for (Index k = 0; k < n; ++k) eigenvalues[k] = scale * diagonal[k];
}

void multiply(const double* a, const double* b, Index rows, Index inner, Index cols, double* out) {
  add_product(1, ConstColumns(b, cols, inner), ConstColumns(a, inner, rows),
              Columns(out, cols, rows).setZero());
}

void multiply_transposed(const double* a, const double* b, Index rows, Index inner, Index cols, double* out) {
  add_product_transposed(1, ConstColumns(b, cols, inner), ConstColumns(a, rows, inner),
                         Columns(out, cols, rows).setZero());
}

}  // namespace fuserec::FUSEREC_LEVEL
