#include "recommend/exposure.h"

#include <cmath>

#include "factors/embedding.h"

namespace fuserec {
namespace {

constexpr Index kLargestRank = 64;
constexpr int kIterations = 8;
constexpr double kWeight = 1.25;
constexpr float kFloor = 0.1f;      // As a share of the user's mean S.
constexpr float kAverageItems = 1;  // How many ratings of the average user everyone is given.

// Very sparse data supports few directions, and has many rows to hold them for.
Index rank_for(const Dataset& data, const Graph& graph) {
  const Index users = count(data.users.rated), items = count(data.items.rated);
  const Index supported = whole_lines(Index(1 + Offset(5) * graph.n_edges() / (Offset(users) + items)));
  return std::min({kLargestRank, supported, 1 + std::min(users, items) / 4});
}

double spread_of(const std::vector<double>& values) {
  double offset = 0, squares = 0;
  for (const double value : values) offset += (value - values[0]) / count(values);
  for (const double value : values) squares += square(value - values[0] - offset);
  return squares > 0 ? std::sqrt(squares / count(values)) : 1;
}

}  // namespace

Exposure::Exposure(const Dataset& data, Execution& execution)
    : item_weight_(data.items.size),
      n_rated_items_(count(data.items.rated)),
      weight_(kWeight * spread_of(data.ratings.value)) {
  const Graph graph(data, execution);
  const Embedding embedding = embed(graph, rank_for(data, graph), kIterations, 0, execution);
  const std::vector<float>& values = embedding.singular_values;
  for (const float value : values) shrinkage_.push_back(1 - 0.8f * square(square(values.back() / value)));

  items_ = Panel(data.items.size + 1, width());
  std::vector<double> average(width());
  for (const Index item : data.items.rated) {
    std::copy_n(embedding.items.row(item), width(), items_.row(item));
    item_weight_[item] = embedding_weight(graph.items.degree(item));
    const double share = double(graph.items.degree(item)) / graph.n_edges();
    for (Index c = 0; c < width(); ++c) average[c] += share * item_weight_[item] * items_(item, c);
  }
  average_item_.assign(average.begin(), average.end());
}

float Exposure::user_vector(const std::vector<Index>& seen, float* out) const {
  const Index n = Index(std::lower_bound(seen.begin(), seen.end(), count(item_weight_)) - seen.begin());
  add_rows(items_, seen.data(), n, item_weight_.data(), out);
  for (Index c = 0; c < width(); ++c) out[c] = shrinkage_[c] * (out[c] + kAverageItems * average_item_[c]);
  return kFloor * (n + kAverageItems) / n_rated_items_;
}

double Exposure::bonus(const float* user, float floor, Index item) const {
  const float* other = item_vector(item);
  const Index n = width();
  float chance = 0;
#pragma omp simd reduction(+ : chance)
  for (Index c = 0; c < n; ++c) chance += user[c] * other[c];
  return weight_ * std::log(std::max(chance, 0.0f) + floor);
}

}  // namespace fuserec
