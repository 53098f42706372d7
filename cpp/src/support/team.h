// The threads that help one call into the library.
//
// They are not OpenMP's, for three reasons. OpenMP's threads spin for milliseconds while they wait, which
// only the environment can change. Its loops end when every thread has had a turn, even one that found no
// work. And a forked child waits for ever on the threads that its parent had. A team lives no longer than its
// call.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace fuserec {

class Team {
 public:
  using Job = std::function<void(int thread)>;

  ~Team();

  // Calls job(0) here, and job(k) on each helper k that gets a core before job(0) returns. So the job must
  // take its work from a shared queue, and must not throw. The team grows to `size` threads, the caller
  // included, if the system allows it.
  void run(int size, const Job& job);

 private:
  void grow(int size);
  void help(int thread);
  void wake(std::condition_variable& sleepers);

  std::vector<std::thread> helpers_;
  std::atomic<const Job*> job_{nullptr};  // Null between jobs.
  std::atomic<std::int64_t> n_posted_{0};
  std::atomic<int> n_working_{0};
  std::atomic<bool> ending_{false};
  std::mutex mutex_;
  std::condition_variable posted_, finished_;
};

}  // namespace fuserec
