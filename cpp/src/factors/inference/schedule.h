// How large a model to fit, and for how long: rules that depend on the shape of the data, and on
// whether a first fit had a factor to spare.
#pragma once

#include "data/graph.h"
#include "factors/fit_factors.h"

namespace fuserec {

struct Schedule {
  Index rank;
  Index most_interactions;  // Per side.
  Index embedding_rank;
  int embedding_iterations;
  int sweeps;
  int averaged_sweeps;     // The last ones, whose vectors make up the result.
  float fading;            // The share of its variance that an idle factor loses in a sweep,
  int first_fading_sweep;  // once real ones have had time to emerge.
};

Schedule make_schedule(const Dataset& data, const Graph& graph, const FactorOptions& options,
                       const FactorModel* warm);

// The rank to start again with, if even the weakest of the model's factors is strong.
std::optional<int> larger_rank(const Dataset& data, const FactorModel& model);

}  // namespace fuserec
