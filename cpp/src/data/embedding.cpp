#include "data/embedding.h"

#include <cmath>

#include "linalg/dense.h"

namespace fuserec {
namespace {

constexpr float kDegreePower = 0.35f;
constexpr double kLeastEigenvalue = 1e-6;  // Relative to the largest: below it lies rounding error.

std::vector<float> degree_scales(const Adjacency& side) {
  std::vector<float> scales(side.rows());
  for (Index row = 0; row < side.rows(); ++row)
    scales[row] = std::pow(float(std::max(side.whole_degree[row], 1)), -kDegreePower);
  return scales;
}

// The scaled R, or its transpose, times a panel.
Panel scaled_product(const Adjacency& side, const std::vector<float>& own_scale,
                     const std::vector<float>& other_scale, const Panel& panel, Execution& execution) {
  Panel out(side.rows(), panel.width());
  side.for_each_row(execution, [&](Index row, int) {
    add_rows(panel, side.others(row), side.degree(row), other_scale.data(), out.row(row));
    for (Index c = 0; c < out.width(); ++c) out(row, c) *= own_scale[row];
  });
  return out;
}

struct Axes {
  Panel rotation;              // panel * rotation has orthogonal columns,
  std::vector<float> lengths;  // of these falling lengths.
};

Axes principal_axes(const Panel& gram, const Shards& shards) {
  const Index cols = gram.rows();
  Matrix vectors(cols + 1, cols);  // The eigenvalues follow in the last row.
  for (Index r = 0; r < cols; ++r) std::copy_n(gram.row(r), cols, vectors.row(r));
  double* values = vectors.row(cols);
  symmetric_eigen(vectors.row(0), cols, values);
  shards.agree(vectors.values);
  Axes axes{Panel(cols, cols), {}};
  for (Index k = cols - 1; k >= 0 && values[k] > kLeastEigenvalue * values[cols - 1]; --k) {
    for (Index r = 0; r < cols; ++r) axes.rotation(r, cols - 1 - k) = float(vectors(k, r));
    axes.lengths.push_back(float(std::sqrt(values[k])));
  }
  return axes;
}

// Rounding decides the sign of an eigenvector. This points each axis to where the items' long tail lies, so
// that what starts from the embedding does not depend on the order of the sums.
void orient(Embedding& embedding, const Shards& shards, Execution& execution) {
  std::vector<double> cubes(embedding.singular_values.size());
  for (Index item = 0; item < embedding.items.rows(); ++item) {
    for (Index c = 0; c < count(cubes); ++c)
      cubes[c] += square(embedding.items(item, c)) * embedding.items(item, c);
  }
  shards.agree(cubes);
  for (Panel* panel : {&embedding.users, &embedding.items}) {
    execution.for_each(panel->rows(), 4096, [&](Index row, int) {
      for (Index c = 0; c < count(cubes); ++c) (*panel)(row, c) *= cubes[c] < 0 ? -1.0f : 1.0f;
    });
  }
}

// In place, as the panels are most of the memory. Columns that the rotation lacks become zero.
void rotate(Panel& panel, const Panel& rotation, Execution& execution) {
  execution.for_chunks(panel.rows(), 256, [&](Offset begin, Offset end, int) {
    Panel block(Index(end - begin), rotation.width());
    multiply_rows(panel, Index(begin), Index(end), rotation, block.row(0));
    std::fill(panel.row(Index(begin)), panel.row(Index(end)), 0.0f);
    for (Index k = 0; k < block.rows(); ++k)
      std::copy_n(block.row(k), block.width(), panel.row(Index(begin) + k));
  });
}

void divide_rows(Panel& panel, const std::vector<float>& divisors, Execution& execution) {
  execution.for_each(panel.rows(), 4096, [&](Index row, int) {
    for (Index c = 0; c < panel.width(); ++c) panel(row, c) /= divisors[row];
  });
}

}  // namespace

// Subspace iteration from a random start.
Embedding embed(const Graph& graph, Index rank, int iterations, std::uint64_t seed, const Shards& shards,
                Execution& execution) {
  if (rank == 0) return {Panel(graph.users.rows(), 0), Panel(graph.items.rows(), 0), {}};
  const std::vector<float> user_scale = degree_scales(graph.users), item_scale = degree_scales(graph.items);
  Panel users(graph.users.rows(), rank), items;
  graph.users.for_each_row(execution, [&](Index row, int) {
    for (Index c = 0; c < rank; ++c) users(row, c) = scatter(seed, shards.first_user + row, c);
  });
  for (int iteration = 0; iteration < iterations; ++iteration) {
    items = Panel();
    items = scaled_product(graph.items, item_scale, user_scale, users, execution);
    items.add_over(shards);
    Axes axes = principal_axes(transposed_product(items, rank, items, execution), shards);
    for (Index r = 0; r < rank; ++r) {
      for (Index c = 0; c < count(axes.lengths); ++c) axes.rotation(r, c) /= axes.lengths[c];
    }
    rank = count(axes.lengths);
    rotate(items, axes.rotation, execution);
    users = Panel();  // Its memory is free for the next one.
    users = scaled_product(graph.users, user_scale, item_scale, items, execution);
  }
  Panel gram = transposed_product(users, rank, users, execution);
  gram.add_over(shards);
  const Axes axes = principal_axes(gram, shards);
  rotate(users, axes.rotation, execution);
  rotate(items, axes.rotation, execution);
  Embedding embedding{std::move(users), std::move(items), axes.lengths};
  orient(embedding, shards, execution);
  divide_rows(embedding.users, user_scale, execution);
  divide_rows(embedding.items, item_scale, execution);
  return embedding;
}

float embedding_weight(Index item_degree) {
  return std::pow(float(std::max(item_degree, 1)), -2 * kDegreePower);
}

float scatter(std::uint64_t seed, Index row, Index column) {
  const std::uint64_t bits =
      mix_bits(seed * 0xd1342543de82ef95 + ((std::uint64_t(row) << 16) + column + 1) * 0x9e3779b97f4a7c15);
  return float(std::int32_t(bits >> 40)) / (1 << 23) - 1;
}

}  // namespace fuserec
