#include "links/error_model.h"

#include <cmath>

namespace fuserec {

std::vector<float> innovations(const Dataset& data, const ErrorModel& errors, Execution& execution) {
  std::vector<float> innovation(data.size());
  execution.for_each(data.n_blocks(), 64, [&](Index block, int) {
    const Index first = data.block_start[block], end = data.block_start[block + 1];
    const Index* item = data.ratings.item.data();
    for (Index a = first; a < end; ++a) {
      const double diagonal = errors.precision.value(a, a, errors.links.diagonal(item[a]));
      double product = diagonal * errors.residual[a];
      errors.links.for_links(item[a], item + first, end - first, [&](Index k, double shared) {
        product += errors.precision.value(a, first + k, shared) * errors.residual[first + k];
      });
      innovation[a] = float(product / std::sqrt(diagonal * errors.noise_variance));
    }
  });
  return innovation;
}

}  // namespace fuserec
