#pragma once

#include <cstdint>
#include <optional>

#include "data/graph.h"
#include "factors/factor_model.h"
#include "fuserec/options.h"
#include "support/execution.h"

namespace fuserec {

struct FactorOptions {
  std::optional<int> rank;  // Empty: from the shape of the data.
  Effort effort = Effort::normal;
  bool draft = false;  // The fit is preliminary, and may stop early.
  std::uint64_t seed = 0;
  int most_sweeps = 500;

  bool is_same_stage(const FactorOptions& other) const {
    return rank == other.rank && effort == other.effort && draft == other.draft && seed == other.seed &&
           most_sweeps == other.most_sweeps;
  }
};

// `warm`, if given, was fitted on some of the ratings, with the same users, items and features. It sets the
// rank.
FactorModel fit_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution);

// That is these three steps. The second takes nearly all of the time and the memory, and shards can share it.

// What is settled before the sweeps.
struct FactorPlan {
  FactorModel blank;  // It has the scale of the ratings, and each side's features and interaction features.
  // From shrunken offsets (factors/inference/offsets.h).
  std::vector<float> user_offsets;
  float user_offset_variance = 0, item_offset_variance = 0;
  double offsets_error = 0;
};

FactorPlan plan_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution);
FactorModel infer_factors(const Dataset& data, const Graph& graph, FactorPlan plan,
                          const FactorOptions& options, const FactorModel* warm, const Shards& shards,
                          Execution& execution);
void complete_factors(const Dataset& data, const Graph& graph, FactorModel& model, Execution& execution);

}  // namespace fuserec
