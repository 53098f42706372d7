#include "fused/admm/pairs.h"

#include <cmath>

namespace fuserec::FUSEREC_LEVEL {

double ascend_pairs(const PairPenalty& pairs, const double* x, double step, const double* from, double* to,
                    double* force) {
  const Index n = pairs.n;
  const double *anchor = pairs.anchor, tau = pairs.tau;
  for (Index i = 0; i < n; ++i) force[i] = 0;
  double length = 0;
  for (Index i = 0; i < n; ++i) {
    const double weight = i == 0 ? pairs.first_weight : pairs.weight, own = x[i], own_anchor = anchor[i];
    const Index first = i + 1, n_later = n - first;
    double total = 0;
#pragma omp simd reduction(+ : total, length)
    for (Index k = 0; k < n_later; ++k) {
      const double bound = std::fabs(own_anchor - anchor[first + k]) <= tau ? weight : 0;
      const double old = from[k], free = old + step * (own - x[first + k]);
      const double capped = free < bound ? free : bound;
      const double y = capped > -bound ? capped : -bound;
      to[k] = y;
      length += (y - old) * (y - old);
      total += y;
      force[first + k] -= y;
    }
    force[i] += total;
    from += n_later;
    to += n_later;
  }
  return length;
}

}  // namespace fuserec::FUSEREC_LEVEL
