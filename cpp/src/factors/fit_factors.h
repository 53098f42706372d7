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
  bool draft = false;  // A warm continuation will follow, so the fit may stop early.
  std::uint64_t seed = 0;
};

// `warm`, if given, was fitted on some of the ratings, with the same users, items and features. It sets the
// rank.
FactorModel fit_factors(const Dataset& data, const FactorOptions& options, const FactorModel* warm,
                        Execution& execution);

}  // namespace fuserec
