#include "support/team.h"

#include <chrono>
#include <system_error>

#include "support/cores.h"

namespace fuserec {
namespace {

// A thread stays awake for a few times as long as it takes to wake one. That bridges the gaps between the
// loops of a solver, and wastes little of a core that another process wants.
constexpr std::chrono::microseconds kWakefulTime{100};

template <class Condition, class Pause>
void wait_until(Condition holds, Pause pause, std::mutex& mutex, std::condition_variable& sleepers) {
  const auto deadline = std::chrono::steady_clock::now() + kWakefulTime;
  while (!holds()) {
    if (std::chrono::steady_clock::now() < deadline) {
      pause();
    } else {
      std::unique_lock<std::mutex> lock(mutex);
      sleepers.wait(lock, holds);
    }
  }
}

}  // namespace

Team::~Team() {
  ending_ = true;
  wake(posted_);
  for (std::thread& helper : helpers_) helper.join();
}

void Team::run(int size, const Job& job) {
  grow(size);
  job_ = &job;
  ++n_posted_;
  wake(posted_);
  job(0);
  job_ = nullptr;
  // The caller does not yield: all else waits for it, and a busy process would keep the core for a time
  // slice.
  wait_until([&] { return n_working_ == 0; }, [] {}, mutex_, finished_);
}

void Team::grow(int size) try {
  for (int thread = int(helpers_.size()) + 1; thread < size; ++thread) {
    allow_every_core(helpers_.emplace_back(&Team::help, this, thread));
  }
} catch (const std::system_error&) {
  // The system has no more threads to give, and those that exist share the work.
}

void Team::help(int thread) {
  for (std::int64_t n_seen = 0;;) {
    wait_until([&] { return ending_ || n_posted_ != n_seen; }, std::this_thread::yield, mutex_, posted_);
    if (ending_) return;
    n_seen = n_posted_;
    // A helper counts itself before it looks, so either run() waits for it or it finds the job withdrawn.
    ++n_working_;
    if (const Job* job = job_) (*job)(thread);
    if (--n_working_ == 0) wake(finished_);
  }
}

void Team::wake(std::condition_variable& sleepers) {
  // Taking the lock lets a thread that has just found its condition false fall asleep first.
  mutex_.lock();
  mutex_.unlock();
  sleepers.notify_all();
}

}  // namespace fuserec
