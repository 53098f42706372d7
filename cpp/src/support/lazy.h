#pragma once

#include <memory>
#include <mutex>

#include "support/mutex.h"

namespace fuserec {

// A value that is made on first use, by one thread while the others wait. If making it throws, the next use
// tries again. A copy starts empty, as its owner may go on to change. T may be incomplete until get().
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) {}
  Lazy& operator=(const Lazy&) {
    value_.reset();
    return *this;
  }

  template <class... Arguments>
  const T& get(Arguments&&... arguments) const {
    return *share([&] { return std::make_shared<const T>(std::forward<Arguments>(arguments)...); });
  }

  // make() returns a shared pointer, and is called only if there is no value yet.
  template <class Make>
  std::shared_ptr<const T> share(Make make) const {
    const std::lock_guard<Mutex> lock(mutex_);
    if (!value_) value_ = make();
    return value_;
  }

 private:
  mutable Mutex mutex_;
  mutable std::shared_ptr<const T> value_;
};

}  // namespace fuserec
