#include "choices/ranker.h"

#include <cmath>

#include "choices/history.h"
#include "choices/kernels.h"
#include "data/embedding.h"

namespace fuserec {
namespace {

constexpr Index kUnits = ChoiceRanker::kUnits;
constexpr Index kBatch = 32;
constexpr Index kLeastSteps = 100;
constexpr float kStepSize = 0.02f;
constexpr float kRankerRidge = 10;
constexpr float kNormalization = 0.05f;

// Weights are a panel with a row per feature and a last row for the output.
void forward(const float* input, const float* output, const Panel& features, Panel& hidden, float* scores) {
  if (hidden.width() != features.width()) hidden = Panel(kUnits, features.width());
  multiply_panel(Strided{input, 1, kUnits}, features.row(0), kUnits, features.rows(), features.width(), false,
                 hidden.row(0));
  activate(hidden, output, scores);
}

// Replaces the scores by the loss's slopes in them. Each chosen item competes with the sampled ones alone.
void to_slopes(const Example& example, std::vector<float>& scores) {
  const Index n = count(example.log_weight);
  float top = -std::numeric_limits<float>::infinity(), others = 1e-20f, pressure = 0, importance = 0;
  for (Index k = 0; k < n; ++k) top = std::max(top, scores[k] += example.log_weight[k]);
  for (Index k = 0; k < n; ++k) scores[k] = std::exp(scores[k] - top);
  for (Index k = example.n_chosen; k < n; ++k) others += scores[k];
  for (Index k = 0; k < example.n_chosen; ++k) {
    const float missed = example.importance[k] * others / (others + scores[k]);
    scores[k] = -missed;
    pressure += missed;
    importance += example.importance[k];
  }
  pressure += 2 * kNormalization * importance * (top + std::log(others));
  for (Index k = example.n_chosen; k < n; ++k) scores[k] *= pressure / others;
  std::fill(scores.begin() + n, scores.end(), 0.0f);
}

struct Scratch {
  Panel hidden, slopes;
  std::vector<float> scores;
};

void add_gradient(const Panel& weights, const Example& example, Scratch& scratch, Panel& gradient) {
  const Panel& x = example.features;
  scratch.scores.resize(x.width());
  if (scratch.slopes.rows() < x.width()) scratch.slopes = Panel(x.width(), kUnits);
  forward(weights.row(0), weights.row(x.rows()), x, scratch.hidden, scratch.scores.data());
  to_slopes(example, scratch.scores);
  backpropagate(scratch.hidden, weights.row(x.rows()), scratch.scores.data(), gradient.row(x.rows()),
                scratch.slopes);
  multiply_panel(Strided{x.row(0), x.width(), 1}, scratch.slopes.row(0), x.rows(), count(example.log_weight),
                 kUnits, true, gradient.row(0));
}

struct Scaling {
  std::vector<float> mean, scale;
};

// Centres and scales all features but the constant.
Scaling standardize(std::vector<Example>& examples, Index n_features, Execution& execution) {
  Scaling scaling{std::vector<float>(n_features, 0), std::vector<float>(n_features, 1)};
  const Index step = 1 + count(examples) / 500;
  for (Index f = 1; f < n_features; ++f) {
    double n = 1e-9, sum = 0, squares = 0;
    for (Index e = 0; e < count(examples); e += step) {
      const float* row = examples[e].features.row(f);
      for (Index k = 0; k < count(examples[e].log_weight); ++k, ++n) {
        sum += row[k];
        squares += square(double(row[k]));
      }
    }
    scaling.mean[f] = float(sum / n);
    // The floor keeps a feature that hardly varies here from being blown up where it does.
    scaling.scale[f] = float(std::sqrt(std::max(squares / n - square(sum / n), 0.01)));
  }
  execution.for_each(count(examples), 64, [&](Index e, int) {
    Panel& x = examples[e].features;
    for (Index f = 1; f < n_features; ++f) {
      const float mean = scaling.mean[f], factor = 1 / scaling.scale[f];
      std::transform(x.row(f), x.row(f + 1), x.row(f), [=](float value) { return (value - mean) * factor; });
    }
  });
  return scaling;
}

// Adam, with a step size that falls to zero. The ridge pulls towards `centre`. It is serial: a step is so
// short that threads would spend it waiting for each other, above all on a busy machine.
void descend(const std::vector<Example>& examples, const Panel& centre, Index n_epochs, Panel& weights,
             Execution& execution) {
  const Index n = count(examples), size = weights.rows() * kUnits, batch = std::min(kBatch, n);
  const Index n_steps = std::max(kLeastSteps, n_epochs * n / batch);
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::vector<float> first(size), second(size);
  Scratch scratch;
  for (Index step = 0, next = n; step < n_steps; ++step, next += batch) {
    if (next + batch > n) {
      for (Index k = 1; k < n; ++k) std::swap(order[k], order[scramble(2, step, k) % (k + 1)]);
      next = 0;
    }
    execution.poll();
    Panel of_batch(weights.rows(), kUnits);
    for (Index k = 0; k < batch; ++k) add_gradient(weights, examples[order[next + k]], scratch, of_batch);
    const float rate = kStepSize * (1 - float(step) / float(n_steps));
    const float first_mass = 1 - std::pow(0.9f, float(step + 1)),
                second_mass = 1 - std::pow(0.99f, float(step + 1));
    float* w = weights.row(0);
    for (Index k = 0; k < size; ++k) {
      float gradient = k < kUnits ? 0 : kRankerRidge * float(batch) / float(n) * (w[k] - centre.row(0)[k]);
      gradient += of_batch.row(0)[k];
      first[k] += 0.1f * (gradient - first[k]);
      second[k] += 0.01f * (square(gradient) - second[k]);
      w[k] -= rate * first[k] / first_mass / (std::sqrt(second[k] / second_mass) + 1e-4f);
      if (std::abs(w[k]) < 1e-10f) w[k] = first[k] = 0;  // Subnormal numbers are very slow.
    }
  }
}

}  // namespace

std::vector<float> ChoiceRanker::score(const Panel& features) const {
  std::vector<float> scores(features.width());
  Panel hidden;
  if (!scores.empty()) forward(input.row(0), output.data(), features, hidden, scores.data());
  return scores;
}

ChoiceRanker fit_ranker(std::vector<Example> examples, const std::vector<float>& prior, Index n_epochs,
                        Execution& execution) {
  const Index n_features = count(prior);
  const Scaling scaling = standardize(examples, n_features, execution);
  Panel centre(n_features + 1, kUnits);
  for (Index f = 0; f < n_features; ++f) {
    centre(f, 0) = prior[f] * scaling.scale[f];
    centre(0, 0) += prior[f] * scaling.mean[f];
  }
  centre(n_features, 0) = 1;
  Panel weights = centre;
  if (!examples.empty()) {
    for (Index f = 0; f <= n_features; ++f) {
      for (Index unit = 1; unit < kUnits; ++unit) weights(f, unit) = 0.2f * scatter(0, f, unit);
    }
    descend(examples, centre, n_epochs, weights, execution);
  }

  ChoiceRanker ranker{Grid<float>(n_features, kUnits),
                      {weights.row(n_features), weights.row(n_features + 1)}};
  for (Index f = 0; f < n_features; ++f) {
    for (Index unit = 0; unit < kUnits; ++unit) {
      ranker.input(f, unit) = weights(f, unit) / scaling.scale[f];
      ranker.input(0, unit) -= ranker.input(f, unit) * scaling.mean[f];
    }
  }
  return ranker;
}

}  // namespace fuserec
