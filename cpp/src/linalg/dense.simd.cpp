#include "linalg/dense.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <cmath>

#include "support/numeric.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

// A row-major matrix is the column-major matrix of its transpose.
using Columns = Eigen::Map<Eigen::MatrixXd>;
using ConstColumns = Eigen::Map<const Eigen::MatrixXd>;
using Block = Eigen::Ref<Eigen::MatrixXd>;

constexpr int kLeafSize = 32;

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
  Eigen::MatrixXd w(head, tail);
  w.noalias() = p * q;
  r.noalias() -= q_transposed * w;
  const double tail_log_determinant = invert(r);
  if (std::isnan(tail_log_determinant)) return kNaN;
  q.noalias() = -w * r;
  p.noalias() -= q * w.transpose();
  q_transposed = q.transpose();
  return head_log_determinant + tail_log_determinant;
}

}  // namespace

double invert_positive_definite(double* matrix, Index n) { return invert(Columns(matrix, n, n)); }

void symmetric_eigen(double* matrix, Index n, double* eigenvalues) {
  if (n == 0) return;
  Columns view(matrix, n, n);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(view);
  view = solver.eigenvectors();
  Columns(eigenvalues, n, 1) = solver.eigenvalues();
}

void multiply(const double* a, const double* b, Index rows, Index inner, Index cols, double* out) {
  Columns(out, cols, rows).noalias() = ConstColumns(b, cols, inner) * ConstColumns(a, inner, rows);
}

void multiply_transposed(const double* a, const double* b, Index rows, Index inner, Index cols, double* out) {
  Columns(out, cols, rows).noalias() =
      ConstColumns(b, cols, inner) * ConstColumns(a, rows, inner).transpose();
}

}  // namespace fuserec::FUSEREC_LEVEL
