#pragma once

#include <cstdint>
#include <limits>

#include "fuserec/data.h"

namespace fuserec {

using Offset = std::int64_t;  // Counts of pairs outgrow 32 bits.

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

template <class Container>
Index count(const Container& container) {
  return static_cast<Index>(container.size());
}

template <class T>
constexpr T square(T x) {
  return x * x;
}

template <class T>
T dot(const T* a, const T* b, Index n) {
  T total = 0;
  for (Index k = 0; k < n; ++k) total += a[k] * b[k];
  return total;
}

}  // namespace fuserec
