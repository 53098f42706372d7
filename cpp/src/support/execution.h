// Threads, cancelling and the clock of one call into the library.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#include "fuserec/options.h"
#include "fuserec/summary.h"
#include "support/numeric.h"

namespace fuserec {

class Team;

class Execution {
 public:
  explicit Execution(const Runtime& runtime);
  ~Execution();

  // It is 1 inside another parallel loop.
  int threads() const { return threads_; }

  // Calls body(begin, end, thread) on chunks of `grain` that cover [0, n), handed out in order. The chunks do
  // not depend on the number of threads. An exception or a cancellation stops the loop and reaches the
  // caller.
  template <class Body>
  void for_chunks(Offset n, Offset grain, Body&& body) {
    const auto on_chunk = [&](Offset chunk, int thread) {
      body(chunk * grain, std::min(n, (chunk + 1) * grain), thread);
    };
    run((n + grain - 1) / grain, std::cref(on_chunk));
  }

  // Calls body(k, thread) for each k in [0, n).
  template <class Body>
  void for_each(Index n, Offset grain, Body&& body) {
    for_chunks(n, grain, [&](Offset begin, Offset end, int thread) {
      for (Index k = static_cast<Index>(begin); k < end; ++k) body(k, thread);
    });
  }

  // The sum of term(k, thread) over [0, n), added in an order that does not depend on the number of threads.
  template <class Term>
  auto sum(Index n, Offset grain, Term&& term) {
    using Total = decltype(term(0, 0));
    std::vector<Total> parts((n + grain - 1) / grain);
    for_chunks(n, grain, [&](Offset begin, Offset end, int thread) {
      Total part{};
      for (Index k = static_cast<Index>(begin); k < end; ++k) part += term(k, thread);
      parts[begin / grain] = part;
    });
    Total total{};
    for (const Total& part : parts) total += part;
    return total;
  }

  // Charges the time from now on to `stage`, a string literal, and names it in progress reports.
  void enter(const char* stage, int iteration = 0);
  std::vector<Phase> phases();

  // Reports progress if it is time to, and throws Cancelled if asked to. The loops above call it themselves.
  void poll();

 private:
  using Clock = std::chrono::steady_clock;

  void run(Offset n_chunks, const std::function<void(Offset, int)>& on_chunk);

  int threads_;
  std::unique_ptr<Team> team_;  // Started by the first loop that can use it.
  std::function<bool(const Progress&)> on_progress_;
  Progress progress_;
  std::vector<Phase> phases_;
  Clock::time_point entered_;
  Clock::time_point polled_;
};

// One T per thread, on separate cache lines.
template <class T>
class PerThread {
 public:
  explicit PerThread(const Execution& execution) : slots_(execution.threads()) {}
  T& operator[](int thread) { return slots_[thread].value; }

 private:
  struct alignas(128) Slot {
    T value;
  };
  std::vector<Slot> slots_;
};

}  // namespace fuserec
