// A small network that turns an item's features into the log probability that the user chooses it next: a
// linear term and one hidden layer.
#pragma once

#include <vector>

#include "linalg/panel.h"

namespace fuserec {

struct ChoiceRanker {
  static constexpr Index kUnits = kLine;  // The first is the linear term, and has no activation.

  Grid<float> input;          // Features x units. The first feature is the constant 1.
  std::vector<float> output;  // Per unit.

  // `features` has a row per feature and a column per item. There is a score for each of its columns.
  std::vector<float> score(const Panel& features) const;
};

// What one user went on to choose, beside a sample of what they did not.
struct Example {
  Panel features;  // The chosen items come first.
  Index n_chosen = 0;
  // Per item: the logarithm of how many items it stands for, which corrects for the sampling.
  std::vector<float> log_weight;
  std::vector<float> importance;  // Per chosen item.
};

// Minimises the sampled softmax loss of the examples, with a ridge towards the linear weights `prior`. With
// no examples, that is the result. A penalty on the log of the softmax's denominator makes scores log
// probabilities without any sum over items.
ChoiceRanker fit_ranker(std::vector<Example> examples, const std::vector<float>& prior, Index n_epochs,
                        Execution& execution);

}  // namespace fuserec
