// The steps of a row's update against dense formulas in double precision.
#include "factors/inference/row_update.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "harness.h"
#include "linalg/dense.h"

namespace fuserec::testing {
namespace {

constexpr Index kEdges = 150;  // More than two blocks of the kernel.

// A row whose edge k leads to row k of the other side.
struct RandomRow {
  RandomRow(Index n_factors, Index n_preferences)
      : rank(n_factors),
        size(1 + rank + n_preferences),
        design(kEdges, size + 1),
        other_variance(design),
        own(4, size + 1),
        edges(kEdges, rank),
        cavities(kEdges),
        positions(kEdges) {
    std::mt19937 random(size);
    std::normal_distribution<float> normal(0, 0.5f);
    std::iota(positions.begin(), positions.end(), 0);
    for (Index k = 0; k < kEdges; ++k) {
      for (Index t = 0; t < size; ++t) design(k, t) = t == 0 ? 1 : normal(random);
      edges.reset(k);
      edges[k] = {normal(random), 0.3f + square(normal(random)), normal(random), square(normal(random))};
    }
    for (Index t = 0; t < size; ++t) {
      own(0, t) = normal(random);
      own(1, t) = 0.1f + square(normal(random));
    }
  }

  RowLayout layout() { return {rank, size, &design, &other_variance, edges.messages(cavities.data())}; }
  Row part(Index begin, Index end) {
    return {end - begin, &positions[begin], &positions[begin], own.row(0),
            own.row(1),  own.row(2),        own.row(3)};
  }

  // The posterior from all edges but one, which may be -1. The mean is the last row.
  Matrix posterior_without(Index left_out) const {
    Matrix result(size + 1, size);
    std::vector<double> right(size);
    for (Index s = 0; s < size; ++s) {
      result(s, s) = 1 / double(own(1, s));
      right[s] = own(0, s) * result(s, s);
      for (Index k = 0; k < kEdges; ++k) {
        const double weight = (k != left_out) * design(k, s) / double(edges[k].noise + edges[k].variance);
        right[s] += weight * (edges[k].target - edges[k].shift);
        for (Index t = 0; t < size; ++t) result(s, t) += weight * design(k, t);
      }
    }
    invert_positive_definite(result.row(0), size);
    for (Index s = 0; s < size; ++s) result(size, s) = dot(result.row(s), right.data(), size);
    return result;
  }

  const Index rank, size;
  Panel design, other_variance, own;  // The last has the prior's mean and variance, and then the posterior's.
  mutable Edges edges;
  std::vector<Cavity> cavities;
  std::vector<Index> positions;
};

bool close(double a, double b, double tolerance = 3e-4) { return std::abs(a - b) <= tolerance; }

const std::pair<Index, Index> kShapes[] = {{1, 0}, {14, 0}, {6, 16}, {30, 16}, {62, 0}, {70, 3}};

TEST_CASE(a_rows_posterior_is_that_of_a_bayesian_regression) {
  for (const auto& [rank, n_preferences] : kShapes) {
    RandomRow row(rank, n_preferences);
    const Matrix exact = row.posterior_without(-1);
    RowScratch scratch;
    update_row(row.layout(), row.part(0, kEdges), scratch);
    for (Index t = 0; t < row.size; ++t)
      CHECK(close(row.own(2, t), exact(row.size, t)) && close(row.own(3, t), exact(t, t)));
  }
}

TEST_CASE(messages_and_cavities_are_those_of_a_fit_without_the_edge) {
  for (const auto& [rank, n_preferences] : kShapes) {
    const RandomRow before(rank, n_preferences);
    RandomRow row = before;
    RowScratch scratch;
    update_row(row.layout(), row.part(0, kEdges), scratch);
    for (const Index k : {0, 47, 48, kEdges - 1}) {
      const Matrix exact = before.posterior_without(k);
      const std::vector<double> x(row.design.row(k), row.design.row(k) + row.size);
      const double mean = dot(x.data(), exact.row(row.size), row.size);
      double variance = 0;
      for (Index s = 0; s < row.size; ++s) variance += x[s] * dot(exact.row(s), x.data(), row.size);
      CHECK(close(row.cavities[k].mean, before.edges[k].shift + mean));
      CHECK(close(row.cavities[k].variance, before.edges[k].variance + variance));
      CHECK(close(row.edges[k].variance, variance, 0.005 * variance));
      CHECK(close(row.edges[k].shift, mean - dot(&x[1], exact.row(row.size) + 1, rank)));

      // The other end reads the factors as they are without the edge, to within half a unit of the
      // correction.
      Panel own_design(1, row.size + 1);
      std::copy_n(row.own.row(2), 1 + rank, own_design.row(0));
      RowLayout from_other_end = row.layout();
      from_other_end.design = &own_design;
      from_other_end.messages.cavities = nullptr;
      const Index first_row = 0;
      read_row(from_other_end, Row{1, &k, &first_row, nullptr, nullptr, nullptr, nullptr}, scratch);
      double largest = 0;
      for (Index t = 1; t <= rank; ++t)
        largest = std::max(largest, std::abs(row.own(2, t) - exact(row.size, t)));
      for (Index t = 1; t <= rank; ++t)
        CHECK(close(scratch.design(0, t) * scratch.sd[0], exact(row.size, t), 0.08 * largest + 1e-5));
    }
  }
}

TEST_CASE(a_row_whose_edges_lie_in_two_shards_gets_the_same_update) {
  RandomRow whole(14, 3), sharded = whole;
  RowScratch scratch, first, second;
  update_row(whole.layout(), whole.part(0, kEdges), scratch);

  accumulate_row(sharded.layout(), sharded.part(0, 40), first);
  accumulate_row(sharded.layout(), sharded.part(40, kEdges), second);
  std::transform(first.matrix.row(0), first.matrix.row(sharded.size), second.matrix.row(0),
                 first.matrix.row(0), std::plus<>());
  solve_row(sharded.layout(), sharded.part(0, 0), first);
  second.matrix = first.matrix;
  leave_out_edges(sharded.layout(), sharded.part(0, 40), first);
  leave_out_edges(sharded.layout(), sharded.part(40, kEdges), second);
  for (Index k = 0; k < kEdges; ++k) {
    CHECK(close(sharded.cavities[k].mean, whole.cavities[k].mean) &&
          close(sharded.edges[k].shift, whole.edges[k].shift));
  }
}

}  // namespace
}  // namespace fuserec::testing
