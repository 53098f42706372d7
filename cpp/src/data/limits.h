// Input past these limits is refused. docs/limits.md lists them.
#pragma once

#include "support/numeric.h"

namespace fuserec::limits {

inline constexpr Offset kRatings = 1'000'000'000;
inline constexpr Offset kIds = 100'000'000;   // Users, and items.
inline constexpr Offset kFeatures = 2'000;    // Per side.
inline constexpr Offset kWords = 10'000'000;  // And sparse features.
inline constexpr float kSparseValue = 1e6f;
inline constexpr Offset kContextColumns = 100;
inline constexpr Offset kContextLevels = 1'000;  // Of all columns together.
inline constexpr Offset kCoefficients = 1'000'000'000;
inline constexpr Offset kPairs = 500'000'000;  // Of items within users, that may correlate.
inline constexpr std::uint64_t kModelFileBytes = 100'000'000'000;
inline constexpr Offset kAdmmVariables = 300'000'000;  // Pair variables of Solver::admm, 8 bytes each.
inline constexpr Offset kAdmmCells = 15'000'000;  // Of its users' precision matrices, a triangle of each.
inline constexpr int kFactors = 256;
inline constexpr double kMagnitude = 1e100;  // Of a rating, so that sums of squares stay finite.

}  // namespace fuserec::limits
