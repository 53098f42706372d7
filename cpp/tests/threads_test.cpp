// Threads, cancelling, and exceptions from inside parallel loops.
#include <future>
#include <thread>

#include "allocations.h"
#include "harness.h"
#include "samples.h"

namespace fuserec::testing {
namespace {

TEST_CASE(any_number_of_threads_fits_the_same_bytes) {
  const PreparedData data = with_everything(70, 15);
  for (Options options : kinds_of_fit()) {
    options.runtime.threads = 1;
    const std::string serial = to_bytes({fit(data, options)});
    options.runtime.threads = 3;
    CHECK(to_bytes({fit(data, options)}) == serial);
  }
}

TEST_CASE(many_threads_use_one_model) {
  for (const Options& options : kinds_of_fit()) {
    const Model fitted = fit(with_everything(20, 12), options);
    const Model fresh = from_bytes(to_bytes({fitted})).model;  // So that the threads race for any first use.
    std::vector<std::future<std::vector<double>>> answers;
    for (int k = 0; k < 8; ++k) {
      answers.push_back(
          std::async(std::launch::async, [&, k] { return use_everything(fresh, {1 + k % 2, {}}); }));
    }
    const std::vector<double> expected = use_everything(fitted);
    for (auto& answer : answers) CHECK(answer.get() == expected);
  }
}

TEST_CASE(the_callback_runs_on_the_calling_thread_and_can_cancel_or_throw) {
  const PreparedData data = planted(30, 20).data;
  Options options;
  options.runtime = {2, [caller = std::this_thread::get_id()](const Progress& progress) {
                       CHECK(std::this_thread::get_id() == caller && !progress.stage.empty());
                       return false;
                     }};
  CHECK_THROWS(Cancelled, fit(data, options));
  options.runtime.on_progress = [](const Progress&) -> bool { throw std::domain_error("the host's"); };
  CHECK_THROWS(std::domain_error, fit(data, options));
}

TEST_CASE(running_out_of_memory_anywhere_throws_or_changes_nothing) {
  if (!kSeesAllocations) return;
  constexpr int kPlaces = 25;
  const Data data = with_everything(20, 8);
  for (Options options : kinds_of_fit()) {
    options.runtime.threads = 2;
    const auto work = [&] {
      return use_everything(from_bytes(to_bytes({fit(data, options)})).model, {2, {}});
    };
    allocations.reset();
    const std::vector<double> expected = work();
    const std::int64_t total = allocations.count;
    int n_thrown = 0;
    for (int place = 0; place < kPlaces; ++place) {
      allocations.reset(total * place / kPlaces);
      try {
        const bool same = work() == expected;  // A stable sort can do without its buffer.
        allocations.reset();
        CHECK(same);
      } catch (const std::bad_alloc&) {
        ++n_thrown;
      }
    }
    allocations.reset();
    CHECK(n_thrown > kPlaces / 2);
  }
}

}  // namespace
}  // namespace fuserec::testing
