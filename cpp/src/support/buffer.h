// Vectors for arrays that may be very large.
#pragma once

#include <memory>
#include <vector>

namespace fuserec {

// Where the system offers them. They make an array quicker to map, and to read at random.
void ask_for_huge_pages(void* start, std::size_t bytes);

// glibc keeps what is freed in blocks of up to 32 MB, and the larger arrays of the next stage cannot use it.
void return_free_memory();

template <class T>
struct HugePages {
  using value_type = T;

  HugePages() = default;
  template <class U>
  HugePages(const HugePages<U>&) {}

  T* allocate(std::size_t n) {
    T* start = std::allocator<T>().allocate(n);
    ask_for_huge_pages(start, n * sizeof(T));
    return start;
  }
  void deallocate(T* start, std::size_t n) { std::allocator<T>().deallocate(start, n); }
  bool operator==(const HugePages&) const { return true; }
  bool operator!=(const HugePages&) const { return false; }
};

template <class T>
struct Unfilled : HugePages<T> {
  using HugePages<T>::HugePages;

  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    if constexpr (sizeof...(Arguments) == 0) {
      ::new (static_cast<void*>(place)) U;
    } else {
      ::new (static_cast<void*>(place)) U(std::forward<Arguments>(arguments)...);
    }
  }
};

template <class T>
using LargeVector = std::vector<T, HugePages<T>>;

// Its resize() leaves numbers unset. The parallel loop that fills it then also maps its pages, which for a
// large one takes longer than the filling.
template <class T>
using Buffer = std::vector<T, Unfilled<T>>;

}  // namespace fuserec
