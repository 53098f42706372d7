#include "support/mutex.h"

#include <chrono>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace fuserec {
namespace {

int generation = 1;  // It is one more in a forked child than in its parent.
#ifndef _WIN32
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { ++generation; });
#endif

}  // namespace

// A holder either reads a pointer, and is gone after a few tries, or fits a model, and is worth a sleep.
void Mutex::lock() {
  constexpr int kQuickTries = 100;
  for (int tries = 0; holder_.exchange(generation, std::memory_order_acquire) == generation; ++tries) {
    if (tries < kQuickTries) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

}  // namespace fuserec
