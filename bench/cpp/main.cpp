// fuserec-bench: from its arguments to its output.
#include <cmath>
#include <cstdio>
#include <utility>

#include "arguments.h"
#include "fuserec/build_info.h"
#include "measure.h"

namespace fuserec::bench {
namespace {

Options options_of(const Arguments& arguments) {
  Options quick, g_l1;
  quick.effort = Effort::quick;
  g_l1.n_factors = 0;
  Options s_l1 = g_l1, g_tlp = g_l1;
  s_l1.precision = Precision::identity;
  g_tlp.penalty = Penalty::tlp;
  Options options = arguments.choice<Options>(
      "method", {{"default", {}}, {"quick", quick}, {"s-l1", s_l1}, {"g-l1", g_l1}, {"g-tlp", g_tlp}});
  options.solver = arguments.choice<Solver>("solver", {{"fast", Solver::fast}, {"admm", Solver::admm}});
  const auto number = [&](const char* name) { return arguments.number<double>(name); };
  options.penalties = {number("user-fusion"), number("item-fusion"), number("precision-fusion"),
                       number("sparsity"), number("tau")};
  options.precision_prior = number("precision-prior");
  options.tol = number("tol");
  options.max_iter = arguments.number<int>("max-iter").value_or(options.max_iter);
  if (const auto rank = arguments.number<int>("factors")) options.n_factors = rank;
  options.seed = *arguments.number<std::uint64_t>("seed");
  return options;
}

Workload workload_of(const Arguments& arguments) {
  const auto n = [&](const char* name) { return *arguments.number<Index>(name); };
  Workload work = arguments.has("data") ? read_arrays(arguments.word("data"))
                                        : generate({n("users"), n("items"), n("ratings"), n("features")},
                                                   *arguments.number<std::uint64_t>("seed"));
  if (arguments.has("events")) static_cast<Pairs&>(work.train.events) = std::exchange(work.train.ratings, {});
  return work;
}

// Results do not depend on the threads, so every run has the same phases.
void print_table(const BuildInfo& build, const Workload& work, const std::vector<Figures>& runs) {
  std::printf("fuserec %s, %s; %zu train and %zu test rows\n", build.version.c_str(), build.cpu_level.c_str(),
              work.n_train(), work.test.value.size());
  for (std::size_t row = 0; row < runs.front().size(); ++row) {
    std::printf("%-24s", runs.front()[row].first.c_str());
    for (const Figures& run : runs) std::printf(" %12.6g", run.at(row).second);
    std::printf("\n");
  }
}

void print_json(const BuildInfo& build, const Workload& work, const std::vector<Figures>& runs) {
  std::printf(
      R"({"version": "%s", "cpu_level": "%s", "openmp": %s, "n_train": %zu, "n_test": %zu, "runs": [)",
      build.version.c_str(), build.cpu_level.c_str(), build.openmp ? "true" : "false", work.n_train(),
      work.test.value.size());
  for (const Figures& run : runs) {
    const char* before = &run == &runs.front() ? "\n  {" : ",\n  {";
    for (const auto& [name, value] : run) {
      std::printf("%s\"%s\": ", std::exchange(before, ", "), name.c_str());
      std::isfinite(value) ? std::printf("%.15g", value) : std::printf("null");
    }
    std::printf("}");
  }
  std::printf("\n]}\n");
}

void run(const Arguments& arguments) {
  const BuildInfo build = build_info();
  Options options = options_of(arguments);
  const Workload work = workload_of(arguments);
  std::vector<Figures> runs;
  for (const int threads : arguments.numbers("threads")) {
    options.runtime.threads = threads == 0 ? build.threads : threads;
    runs.push_back(measure(work, options, arguments.has("fit-only")));
  }
  (arguments.has("json") ? print_json : print_table)(build, work, runs);
}

}  // namespace
}  // namespace fuserec::bench

int main(int argc, char** argv) try {
  const fuserec::bench::Arguments arguments(argc, argv);
  if (arguments.has("help")) {
    std::fputs(fuserec::bench::help().c_str(), stdout);
  } else {
    fuserec::bench::run(arguments);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "fuserec-bench: %s\n", error.what());
  return 1;
}
