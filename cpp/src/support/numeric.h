#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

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

// The SplitMix64 mixer: one-to-one, and each bit of the result depends on every bit given.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// The sum of term(k) over [0, n).
template <class Term>
auto sum_of(Index n, Term term) {
  using T = decltype(term(0));
  constexpr Index kParts = 32 / sizeof(T);  // Independent sums, which can run side by side.
  T parts[kParts] = {}, total = 0;
  Index k = 0;
  for (; k + kParts <= n; k += kParts) {
    for (Index p = 0; p < kParts; ++p) parts[p] += term(k + p);
  }
  for (; k < n; ++k) total += term(k);
  for (const T part : parts) total += part;
  return total;
}

template <class T>
T dot(const T* a, const T* b, Index n) {
  return sum_of(n, [=](Index k) { return a[k] * b[k]; });
}

// The least and the largest value, of which there must be one. std::minmax_element is several times slower.
template <class T>
std::pair<T, T> range_of(const std::vector<T>& values) {
  T low = values[0], high = values[0];
  for (const T value : values) {
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  return {low, high};
}

}  // namespace fuserec
