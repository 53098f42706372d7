#pragma once

#include <memory>
#include <vector>

namespace fuserec {

template <class T>
struct Unfilled : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = Unfilled<U>;
  };
  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    if constexpr (sizeof...(Arguments) == 0) {
      ::new (static_cast<void*>(place)) U;
    } else {
      ::new (static_cast<void*>(place)) U(std::forward<Arguments>(arguments)...);
    }
  }
};

// A vector whose resize() leaves numbers unset. The parallel loop that fills it then also maps its pages,
// which for a large one takes longer than the filling.
template <class T>
using Buffer = std::vector<T, Unfilled<T>>;

}  // namespace fuserec
