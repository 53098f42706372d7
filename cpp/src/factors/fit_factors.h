#pragma once

#include <cstdint>
#include <optional>

#include "data/dataset.h"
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

}  // namespace fuserec
