#pragma once

#include <atomic>

namespace fuserec {

// A mutex that is unlocked in a forked child. The thread that held it does not exist there, so a std::mutex
// would stay locked for ever.
class Mutex {
 public:
  void lock();
  void unlock() { holder_.store(0, std::memory_order_release); }

 private:
  std::atomic<int> holder_{0};  // The generation of the process that locked it, or 0.
};

}  // namespace fuserec
