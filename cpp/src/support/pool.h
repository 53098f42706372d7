#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "support/mutex.h"

namespace fuserec {

// Scratch space that is too large to set up for every call. Threads borrow a T, and the next borrower gets it
// as it was left. A copy starts empty. T may be incomplete until borrow().
template <class T>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) {}
  Pool& operator=(const Pool&) { return *this; }

  // The pool must outlive the result.
  std::shared_ptr<T> borrow() const {
    std::unique_lock<Mutex> lock(mutex_);
    std::size_t k = 0;
    while (k < slots_.size() && slots_[k].lent) ++k;
    if (k == slots_.size()) slots_.push_back({std::make_shared<T>(), false});
    slots_[k].lent = true;
    T* const value = slots_[k].value.get();
    lock.unlock();  // If the next line throws, it runs the deleter.
    return {value, [this, k](T*) {
              const std::lock_guard<Mutex> returning(mutex_);
              slots_[k].lent = false;
            }};
  }

 private:
  struct Slot {
    std::shared_ptr<T> value;
    bool lent;
  };
  mutable Mutex mutex_;
  mutable std::vector<Slot> slots_;
};

}  // namespace fuserec
