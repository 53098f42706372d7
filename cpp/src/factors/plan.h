// How large a model to fit, and for how long: rules that depend on the shape of the data alone.
#pragma once

#include "factors/fit_factors.h"
#include "factors/graph.h"

namespace fuserec {

struct Plan {
  Index rank;
  Index most_traits;  // Per side.
  Index embedding_rank;
  int embedding_iterations;
  int sweeps;
  int averaged_sweeps;  // The last ones, whose vectors make up the result.
};

Plan make_plan(const Dataset& data, const Graph& graph, const FactorOptions& options,
               const FactorModel* warm);

}  // namespace fuserec
