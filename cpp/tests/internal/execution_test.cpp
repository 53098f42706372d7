// The parallel loop, and the locks around what is made on first use.
#include "support/execution.h"

#include <atomic>
#include <future>
#include <thread>

#include "fuserec/errors.h"
#include "harness.h"
#include "support/lazy.h"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace fuserec::testing {
namespace {

TEST_CASE(cancelling_ends_a_parallel_loop_that_would_never_end) {
  Execution execution({2, [](const Progress&) { return false; }});
  CHECK_THROWS(Cancelled, execution.for_chunks(Offset(1) << 60, 1, [](Offset, Offset, int) {}));
}

TEST_CASE(an_exception_on_any_thread_reaches_the_caller) {
  Execution execution({3, {}});
  for (int thrower = 0; thrower < execution.threads(); ++thrower) {
    const auto body = [&](Offset, Offset, int thread) {
      if (thread == thrower) throw std::bad_alloc();
    };
    CHECK_THROWS(std::bad_alloc, execution.for_chunks(Offset(1) << 60, 1, body));
  }
  CHECK(execution.sum(1000, 7, [](Index k, int) { return k; }) == 499'500);
}

TEST_CASE(a_loop_inside_a_parallel_loop_is_serial) {
  Execution outer({2, {}});
  CHECK(outer.threads() == 2);
  CHECK(outer.sum(8, 1, [](Index, int) { return Execution({2, {}}).threads(); }) == 8);
}

// Each chunk waits for all the others, so the loop ends only if every thread takes one.
void meet(Execution& execution) {
  std::atomic<int> n_arrived{0};
  execution.for_each(execution.threads(), 1, [&](Index, int) {
    for (++n_arrived; n_arrived < execution.threads();) std::this_thread::yield();
  });
}

TEST_CASE(every_chunk_runs_once_whether_the_threads_are_awake_or_asleep) {
  Execution execution({4, {}});
  std::vector<int> n_runs(9);
  for (int round = 1; round <= 3000; ++round) {
    execution.for_each(count(n_runs), 1, [&](Index k, int) { ++n_runs[k]; });
    CHECK(n_runs == std::vector<int>(n_runs.size(), round));
    if (round % 100 > 0) continue;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    meet(execution);
  }
}

TEST_CASE(a_lazy_value_is_made_once) {
  const Lazy<int> lazy;
  std::atomic<int> n_made{0};
  const auto make = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return std::make_shared<const int>(++n_made);
  };
  CHECK(Execution({4, {}}).sum(100, 1, [&](Index, int) { return *lazy.share(make); }) == 100);
  CHECK(n_made == 1);
}

#ifndef _WIN32
TEST_CASE(a_child_forked_while_a_lazy_value_is_made_makes_its_own) {
  const Lazy<int> lazy;
  std::promise<void> started, forked;
  std::thread maker([&] {
    lazy.share([&] {
      started.set_value();
      forked.get_future().wait();
      return std::make_shared<const int>(1);
    });
  });
  started.get_future().wait();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // A child that hangs is ended, and the case fails.
    _exit(lazy.get(2));
  }
  forked.set_value();
  maker.join();
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 2);
  CHECK(lazy.get(3) == 1);
}
#endif

}  // namespace
}  // namespace fuserec::testing
