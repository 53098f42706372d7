#include "recommend/exposure.h"

#include <cmath>

#include "data/embedding.h"

namespace fuserec {
namespace {

constexpr Index kLargestRank = 64;
constexpr int kIterations = 8;
constexpr double kEdgeShare = 0.9;
constexpr double kWeight = 1.25;
constexpr float kFloor = 0.1f;      // As a share of the user's mean S.
constexpr float kAverageItems = 1;  // How many ratings of the average user everyone is given.

// Very sparse data supports few directions, and has many rows to hold them for.
Index rank_for(const Dataset& data, const Graph& graph) {
  const Index users = count(data.users.rated), items = count(data.items.rated);
  const Index supported = whole_lines(Index(1 + Offset(5) * graph.n_edges() / (Offset(users) + items)));
  return std::min({kLargestRank, supported, 1 + std::min(users, items) / 4});
}

// The largest squared singular value of pure noise that is as strong as what the embedding leaves of its
// matrix (the edge of the Marchenko-Pastur law).
double noise_edge(const Dataset& data, const Graph& graph, const std::vector<float>& singular_values,
                  const std::vector<float>& item_weight) {
  double left = 0;
  for (const Index user : data.users.rated) {
    const Index *items = graph.users.others(user), degree = graph.users.degree(user);
    double sum = 0;
    for (Index k = 0; k < degree; ++k) sum += item_weight[items[k]];
    left += embedding_weight(degree) * sum;
  }
  for (const float value : singular_values) left -= square(value);
  const double users = count(data.users.rated), items = count(data.items.rated),
               rank = count(singular_values);
  const double variance = std::max(left, 0.0) / std::max((users - rank) * (items - rank), 1.0);
  return variance * square(std::sqrt(users) + std::sqrt(items));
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
  for (const Index item : data.items.rated) item_weight_[item] = embedding_weight(graph.items.degree(item));
  const std::vector<float>& values = embedding.singular_values;
  const double edge =
      std::min(kEdgeShare * noise_edge(data, graph, values, item_weight_), 0.5 * square(values[0]));

  // Moving some of a direction's strength to the items changes no product, and tightens the bound by lengths.
  std::vector<float> to_items;
  for (Index c = 0; c < count(values) && square(values[c]) > edge; ++c) {
    to_items.push_back(std::sqrt(values[c] / values[0]));
    gain_.push_back(float(1 - square(edge / square(values[c]))) / square(to_items[c]));
  }
  items_ = Panel(data.items.size + 1, width());
  length_.resize(items_.rows());
  std::vector<double> average(width());
  for (const Index item : data.items.rated) {
    float* vector = items_.row(item);
    const double share = double(graph.items.degree(item)) / graph.n_edges();
    for (Index c = 0; c < width(); ++c) {
      vector[c] = to_items[c] * embedding.items(item, c);
      average[c] += share * item_weight_[item] * vector[c];
    }
    length_[item] = std::sqrt(dot(vector, vector, width()));
  }
  average_item_.assign(average.begin(), average.end());
}

float Exposure::user_vector(const std::vector<Index>& seen, float* out) const {
  const Index n = Index(std::lower_bound(seen.begin(), seen.end(), count(item_weight_)) - seen.begin());
  add_rows(items_, seen.data(), n, item_weight_.data(), out);
  for (Index c = 0; c < width(); ++c) out[c] = gain_[c] * (out[c] + kAverageItems * average_item_[c]);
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
