#include "support/execution.h"

#include <atomic>
#include <exception>

#include "fuserec/errors.h"
#include "support/require.h"

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <pthread.h>
#endif
#endif

namespace fuserec {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

#ifdef _OPENMP
// A forked child inherits OpenMP's bookkeeping but not its threads, and would wait for them for ever.
std::atomic<bool> forked{false};
#ifndef _WIN32
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });
#endif

int usable_threads(int wanted) {
  constexpr int kMostPerCore = 4;  // OpenMP aborts the process if it cannot start a thread.
  if (forked || omp_in_parallel()) return 1;
  return std::min(wanted > 0 ? wanted : omp_get_max_threads(), kMostPerCore * omp_get_num_procs());
}
#else
int usable_threads(int) { return 1; }
#endif

}  // namespace

Execution::Execution(const Runtime& runtime)
    : threads_(usable_threads(runtime.threads)),
      on_progress_(runtime.on_progress),
      entered_(Clock::now()),
      polled_(entered_) {
  require(runtime.threads >= 0, "threads must not be negative, but is ", runtime.threads);
}

void Execution::enter(const char* stage, int iteration) {
  const Clock::time_point now = Clock::now();
  if (!progress_.stage.empty()) {
    auto phase = std::find_if(phases_.begin(), phases_.end(),
                              [&](const Phase& known) { return known.name == progress_.stage; });
    if (phase == phases_.end()) phase = phases_.insert(phase, {std::string(progress_.stage), 0});
    phase->seconds += std::chrono::duration<double>(now - entered_).count();
  }
  entered_ = now;
  const bool first = progress_.stage.empty();
  progress_ = {stage, iteration};
  if (first) polled_ -= kPollInterval;  // Even the shortest fit reports once.
  poll();
}

std::vector<Phase> Execution::phases() {
  enter("done");
  return phases_;
}

void Execution::poll() {
  if (!on_progress_) return;
  const Clock::time_point now = Clock::now();
  if (now - polled_ < kPollInterval) return;
  polled_ = now;
  if (!on_progress_(progress_)) throw Cancelled();
}

void Execution::run(Offset n_chunks, const std::function<void(Offset, int)>& on_chunk) {
  if (threads_ == 1 || n_chunks <= 1) {
    for (Offset chunk = 0; chunk < n_chunks; ++chunk) {
      poll();
      on_chunk(chunk, 0);
    }
    return;
  }
#ifdef _OPENMP
  std::atomic<Offset> next{0};
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads_)
  try {
    const int thread = omp_get_thread_num();
    for (Offset chunk = next++; chunk < n_chunks; chunk = next++) {
      if (thread == 0) poll();
      on_chunk(chunk, thread);
    }
  } catch (...) {
    next = n_chunks;
#pragma omp critical(fuserec_failure)
    if (!failure) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
#endif
}

}  // namespace fuserec
