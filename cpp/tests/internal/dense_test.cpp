// Dense algebra against plain loops, on memory at every alignment. The bits must not depend on the address.
#include "linalg/dense.h"

#include <algorithm>
#include <random>

#include "harness.h"

namespace fuserec::testing {
namespace {

using Values = std::vector<double>;

constexpr Index kSizes[] = {1, 2, 3, 5, 6, 11, 33, 70};

// a'b, for square matrices.
Values plain_product(const Values& a, const Values& b, Index n) {
  Values out(a.size());
  for (Index k = 0; k < n * n; ++k) {
    for (Index q = 0; q < n; ++q) out[k] += a[q * n + k / n] * b[q * n + k % n];
  }
  return out;
}

Values positive_definite(Index n, unsigned seed) {
  std::mt19937 random(seed);
  Values root(n * n);
  for (double& value : root) value = random() / 4e9 - 0.5;
  Values matrix = plain_product(root, root, n);
  for (Index k = 0; k < n; ++k) matrix[k * n + k] += 1;
  return matrix;
}

// What change() makes of the values, wherever in a cache line they start.
template <class Change>
Values at_every_alignment(const Values& values, Change change) {
  Values memory(values.size() + 8), first;
  for (int shift = 0; shift < 8; ++shift) {
    double* start = memory.data() + shift;
    std::copy(values.begin(), values.end(), start);
    change(start);
    if (shift == 0) first.assign(start, start + values.size());
    CHECK(std::equal(first.begin(), first.end(), start));
  }
  return first;
}

TEST_CASE(products_match_plain_loops) {
  for (const Index n : kSizes) {
    const Values a = positive_definite(n, 0), b = positive_definite(n, 1), truth = plain_product(a, b, n);
    for (const auto& product : {multiply, multiply_transposed}) {
      const Values out = at_every_alignment(a, [&](double* to) { product(a.data(), b.data(), n, n, n, to); });
      for (Index k = 0; k < n * n; ++k) CHECK(near(out[k], truth[k], 1e-12));
    }
  }
}

TEST_CASE(an_inverse_times_its_matrix_is_the_identity) {
  for (const Index n : kSizes) {
    const Values matrix = positive_definite(n, 0);
    const Values inverse = at_every_alignment(matrix, [&](double* at) { invert_positive_definite(at, n); });
    const Values product = plain_product(matrix, inverse, n);
    for (Index k = 0; k < n * n; ++k) CHECK(near(product[k], k / n == k % n, 1e-12));
  }
}

TEST_CASE(eigenvectors_are_orthonormal_and_rebuild_their_matrix_at_any_scale) {
  for (const Index n : kSizes) {
    for (const double scale : {1.0, 1e-200, 1e200}) {
      const Values matrix = positive_definite(n, 0);
      Values scaled = matrix, values(n);
      for (double& entry : scaled) entry *= scale;
      const Values vectors =
          at_every_alignment(scaled, [&](double* at) { symmetric_eigen(at, n, values.data()); });
      CHECK(std::is_sorted(values.begin(), values.end()));
      Values stretched = vectors;
      for (Index k = 0; k < n * n; ++k) stretched[k] *= values[k / n] / scale;
      const Values rebuilt = plain_product(vectors, stretched, n), gram = plain_product(vectors, vectors, n);
      for (Index k = 0; k < n * n; ++k) {
        CHECK(near(rebuilt[k], matrix[k], 1e-11) && near(gram[k], k / n == k % n, 1e-12));
      }
    }
  }
}

}  // namespace
}  // namespace fuserec::testing
