// The tests replace operator new, for the library too, to watch allocations and to make one fail.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace fuserec::testing {

#ifdef _WIN32
inline constexpr bool kSeesAllocations = false;  // A DLL keeps its own operator new.
#else
inline constexpr bool kSeesAllocations = true;
#endif

struct Allocations {
  std::atomic<std::int64_t> count{0};
  std::atomic<std::size_t> bytes{0};      // Asked for in all, freed or not.
  std::atomic<std::int64_t> failing{-1};  // The one that throws std::bad_alloc, by its count.

  void reset(std::int64_t fail_at = -1) {
    count = 0;
    bytes = 0;
    failing = fail_at;
  }
};

extern Allocations allocations;

}  // namespace fuserec::testing
