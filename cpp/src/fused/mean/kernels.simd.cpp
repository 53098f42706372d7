#include "fused/mean/kernels.h"

#include <Eigen/Core>

#include "support/numeric.h"

namespace fuserec::FUSEREC_LEVEL {
namespace {

template <int Width>
using Lanes = Eigen::Array<double, Width, 1>;

template <int Width>
auto lanes_at(const double* from) {
  return Eigen::Map<const Lanes<Width>>(from);
}

// The sums stay in registers while the ratings stream past.
template <int Width>
void sum_slice(const Index* ratings, Index n, const Index* partner, const double* factor,
               const double* features, Index width, double* total) {
  Lanes<Width> sum = Lanes<Width>::Zero();
  for (Index k = 0; k < n; ++k) {
    const Index r = ratings[k];
    sum += factor[r] * lanes_at<Width>(features + Offset(partner[r]) * width);
  }
  Eigen::Map<Lanes<Width>>{total} = sum;
}

}  // namespace

void subtract_term(const Index* owner, const Index* partner, Index n, const double* coefficients,
                   const double* features, Index width, double* residual) {
  for (Index r = 0; r < n; ++r) {
    if (owner[r] < 0) continue;
    const double* a = coefficients + Offset(owner[r]) * width;
    const double* b = features + Offset(partner[r]) * width;
    if (width == 1) {
      residual[r] -= *a * *b;
      continue;
    }
    Lanes<4> sum = Lanes<4>::Zero();
    for (Index c = 0; c < width; c += 4) sum += lanes_at<4>(a + c) * lanes_at<4>(b + c);
    residual[r] -= sum.sum();
  }
}

void sum_features(const Index* ratings, Index n, const Index* partner, const double* factor,
                  const double* features, Index width, double* total) {
  constexpr decltype(&sum_slice<1>) kByQuads[] = {sum_slice<1>,  sum_slice<4>,  sum_slice<8>, sum_slice<12>,
                                                  sum_slice<16>, sum_slice<20>, sum_slice<24>};
  for (Index c = 0; c < width; c += 24) {
    const Index quads = width - c < 24 ? (width - c) / 4 : 6;
    kByQuads[quads](ratings, n, partner, factor, features + c, width, total + c);
  }
}

}  // namespace fuserec::FUSEREC_LEVEL
