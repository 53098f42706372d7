// Dense linear algebra in double precision, on contiguous row-major storage.
#pragma once

#include "fuserec/data.h"
#include "support/kernel.h"

namespace fuserec {

// Replaces the symmetric n x n matrix by its inverse, and returns its log determinant: NaN, with the matrix
// spoilt, if it is not positive definite.
FUSEREC_KERNEL(double, invert_positive_definite, (double* matrix, Index n));

// Replaces the symmetric matrix by its eigenvectors, one per row. The eigenvalues rise.
FUSEREC_KERNEL(void, symmetric_eigen, (double* matrix, Index n, double* eigenvalues));

// out = a b, for a of rows x inner and b of inner x cols.
FUSEREC_KERNEL(void, multiply,
               (const double* a, const double* b, Index rows, Index inner, Index cols, double* out));

// out = a'b, for a of inner x rows and b of inner x cols.
FUSEREC_KERNEL(void, multiply_transposed,
               (const double* a, const double* b, Index rows, Index inner, Index cols, double* out));

}  // namespace fuserec
