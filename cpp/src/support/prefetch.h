// Asking for memory some steps before it is read, where the processor cannot guess the address.
#pragma once

#include <cstddef>

namespace fuserec {

// It is only a hint, so a compiler without the built-in function goes without.
template <class T>
static inline void prefetch([[maybe_unused]] const T* values, [[maybe_unused]] std::ptrdiff_t n) {
#ifdef __GNUC__
  constexpr std::ptrdiff_t kPerLine = 64 / sizeof(T);
  for (std::ptrdiff_t k = 0; k < n; k += kPerLine) __builtin_prefetch(values + k);
#endif
}

// Likewise for a row of a sparse matrix.
template <class Row>
static inline void prefetch(const Row& row) {
  prefetch(row.column, row.size);
  prefetch(row.value, row.size);
}

}  // namespace fuserec
