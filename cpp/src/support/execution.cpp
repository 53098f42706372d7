#include "support/execution.h"

#include <atomic>
#include <exception>

#include "fuserec/errors.h"
#include "support/buffer.h"
#include "support/cores.h"
#include "support/require.h"
#include "support/team.h"

namespace fuserec {
namespace {

constexpr double kLongStage = 1;  // In seconds. After one, handing memory back costs little by comparison.
constexpr std::chrono::milliseconds kPollInterval{50};

thread_local bool in_parallel_loop = false;

}  // namespace

Execution::Execution(const Runtime& runtime)
    : threads_(in_parallel_loop ? 1 : usable_threads(runtime.threads)),
      on_progress_(runtime.on_progress),
      entered_(Clock::now()),
      polled_(entered_) {
  require(runtime.threads >= 0, "threads must not be negative, but is ", runtime.threads);
}

Execution::~Execution() = default;

void Execution::enter(const char* stage, int iteration) {
  const Clock::time_point now = Clock::now();
  if (!progress_.stage.empty()) {
    auto phase = std::find_if(phases_.begin(), phases_.end(),
                              [&](const Phase& known) { return known.name == progress_.stage; });
    if (phase == phases_.end()) phase = phases_.insert(phase, {std::string(progress_.stage), 0});
    phase->seconds += std::chrono::duration<double>(now - entered_).count();
    if (progress_.stage != stage && phase->seconds > kLongStage) return_free_memory();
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
  if (threads_ == 1 || n_chunks <= 1 || in_parallel_loop) {
    for (Offset chunk = 0; chunk < n_chunks; ++chunk) {
      poll();
      on_chunk(chunk, 0);
    }
    return;
  }
  std::atomic<Offset> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto take_chunks = [&](int thread) {
    in_parallel_loop = true;
    try {
      for (Offset chunk = next++; chunk < n_chunks; chunk = next++) {
        if (thread == 0) poll();
        on_chunk(chunk, thread);
      }
    } catch (...) {
      next = n_chunks;
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    in_parallel_loop = false;
  };
  if (!team_) team_ = std::make_unique<Team>();
  team_->run(int(std::min<Offset>(threads_, n_chunks)), std::cref(take_chunks));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace fuserec
