// One fit of the thesis's model, to the ratings or to what a factor stage has left of them.
#pragma once

#include <memory>

#include "fused/fused_model.h"
#include "fused/pilot.h"
#include "fuserec/summary.h"
#include "links/error_model.h"

namespace fuserec {

// What takes time to set up, and stays the same along a path of penalties.
struct FusedCache {
  ProblemCache problem;
  std::shared_ptr<const Pilot> pilot;
};

// An earlier fit to continue from, and the data that it saw.
struct FusedStart {
  FusedState state;
  const Dataset* data;
};

struct FusedFit {
  FusedModel mean;
  ErrorModel errors;
  Summary summary;
};

// `factors` and `warm` may be null. `cache` is empty or from the same data and factors, and is filled in.
FusedFit fit_fused(const Dataset& data, const FactorModel* factors, const Options& options,
                   const FusedStart* warm, FusedCache& cache, Execution& execution);

}  // namespace fuserec
