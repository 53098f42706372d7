#include "factors/prior/long_tail.h"

#include "factors/prior/regression.h"

namespace fuserec {
namespace {

constexpr float kLaunchShare = 0.05f;  // pi
constexpr float kShareStrength = 5;    // Everybody's share s is worth this many of a user's ratings.
constexpr float kGapVariance = 0.1f;   // About how far the gaps scatter, as a share of the ratings' variance.
constexpr int kTailIterations = 10;

float tail_chance(float share) { return share / (share + kLaunchShare); }

void fit_chances(const Graph& graph, const std::vector<Index>& singletons, FactorSide& users) {
  const float common = float(count(singletons)) / graph.n_edges();
  users.tail.assign(graph.users.rows(), 0);
  for (const Index item : singletons) ++users.tail[*graph.items.others(item)];
  for (Index user = 0; user < graph.users.rows(); ++user) {
    users.tail[user] = tail_chance((users.tail[user] + kShareStrength * common) /
                                   (graph.users.degree(user) + kShareStrength));
  }
  users.unknown_tail = tail_chance(common);
}

void fit_gaps(const Side& data, const Graph& graph, const std::vector<Index>& singletons,
              const Panel& user_design, FactorSide& items, Execution& execution) {
  const Index n = count(singletons), size = items.mean.cols, n_covariates = 1 + count(items.feature_gain);
  Panel covariates(n, n_covariates), slope(n, 1), precision(n, 1);
  const double total = execution.sum(n, 256, [&](Index k, int) {
    const Index item = singletons[k];
    const float* rater = user_design.row(*graph.items.others(item));
    std::vector<float> launched(size);
    cold_prior(items, data.features, item, launched.data());
    const float gap = dot(items.mean.row(item), rater, size) - dot(launched.data(), rater, size);
    write_cold_covariates(items, features_of(data.features, items, item), covariates.row(k));
    precision(k, 0) = 1 / kGapVariance;
    slope(k, 0) = gap / kGapVariance;
    return double(gap);
  });
  items.unknown_tail = float(total / (n + 1));
  if (n_covariates > 1) {
    Regression regression(std::move(covariates), {1, n_covariates}, {kGapVariance}, execution);
    regression.improve(slope, precision, kTailIterations, execution);
    items.tail_weights = regression.weights().to_grid(1);
  }
  items.tail.assign(data.size, 0);
  for (Index item = 0; item < data.size; ++item) {
    if (items.degree[item] == 0) items.tail[item] = cold_tail(items, data.features, item);
  }
}

}  // namespace

void fit_long_tail(const Dataset& data, const Graph& graph, const Panel& user_design, FactorModel& model,
                   Execution& execution) {
  std::vector<Index> singletons;
  for (const Index item : data.items.rated) {
    if (graph.items.degree(item) == 1) singletons.push_back(item);
  }
  if (singletons.empty()) return;
  fit_chances(graph, singletons, model.users);
  fit_gaps(data.items, graph, singletons, user_design, model.items, execution);
}

float cold_tail(const FactorSide& side, const FeatureRows& rows, Index row) {
  if (side.tail_weights.rows == 0 || !rows.described[row]) return side.unknown_tail;
  std::vector<float> covariates(side.tail_weights.rows);
  write_cold_covariates(side, features_of(rows, side, row), covariates.data());
  return dot(covariates.data(), side.tail_weights.row(0), count(covariates));
}

}  // namespace fuserec
