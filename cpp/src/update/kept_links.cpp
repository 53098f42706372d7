#include "update/kept_links.h"

#include <cmath>

namespace fuserec {
namespace {

constexpr double kGrowthBetweenTests = 1.25;

int growth_steps(Index n_ratings) { return int(std::log1p(n_ratings) / std::log(kGrowthBetweenTests)); }

}  // namespace

KeptLinks kept_links(const ErrorModel& errors, const Dataset& earlier, const Merged& merged) {
  const Dataset& data = *merged.data;
  // A rating that replaces another is new evidence too.
  std::vector<Index> n_new(data.items.size);
  for (Index r = 0; r < data.size(); ++r) n_new[data.ratings.item[r]] += merged.origin[r] < 0;
  KeptLinks kept;
  for (Index item = 0; item < data.items.size; ++item) {
    const Index n_old = item < earlier.items.size ? earlier.items.ratings.size(item) : 0;
    kept.retested.push_back(growth_steps(n_old + n_new[item]) > growth_steps(n_old));
  }
  for (const PrecisionMatrices::Entry& entry : errors.precision.entries) {
    if (!kept.retested[entry.item_a] && !kept.retested[entry.item_b]) kept.entries.push_back(entry);
  }
  return kept;
}

}  // namespace fuserec
