// fuserec-bench: its arguments and its output.
#include <cmath>
#include <cstdio>
#include <cxxopts.hpp>
#include <map>

#include "fuserec/build_info.h"
#include "measure.h"

namespace fuserec::bench {
namespace {

constexpr const char* kAbout =
    R"(Times one fit of the C++ library, with no search, and the calls on its model.

  fit_s, fit.*_s     the whole fit, and its phases, in seconds of wall time
  rmse, predict_s    all test ratings, predicted with their std
  recommend_first_s  the first list, which builds what later ones share
  recommend_all_s    the top ten of every user
  recommend_one_ms   the top ten of one user, as a median
  fold_in_ms         the top ten of a new user who brings 20 ratings, as a median
  save_s, load_s     through a temporary file, which saving flushes to the disk
  peak_mb            the most memory that the process has held so far, data included

Examples:
  fuserec-bench --users 100000 --items 20000 --ratings 10000000 --threads 1,2
  fuserec-bench --data arrays --method g-l1 --solver admm --fit-only --json
)";

template <class T>
auto by_default(const char* text) {
  return cxxopts::value<T>()->default_value(text);
}

cxxopts::Options command_line() {
  cxxopts::Options line("fuserec-bench", kAbout);
  line.set_width(100);
  line.add_options("Data", {{"data", "A folder from fuserec.export_arrays", cxxopts::value<std::string>()},
                            {"users", "Without --data, generate so many", by_default<Index>("6000")},
                            {"items", "Likewise", by_default<Index>("4000")},
                            {"ratings", "Likewise; a tenth are test ratings", by_default<Index>("1000000")},
                            {"features", "Likewise, for each side", by_default<Index>("4")},
                            {"seed", "Of the data and the fit", by_default<std::uint64_t>("0")}});
  line.add_options("Model",
                   {{"method", "default, quick, s-l1, g-l1 or g-tlp", by_default<std::string>("default")},
                    {"solver", "fast or admm", by_default<std::string>("fast")},
                    {"factors", "The rank. It and the rest default from the data", cxxopts::value<int>()},
                    {"user-fusion", "A weight of the objective", cxxopts::value<double>()},
                    {"item-fusion", "Likewise", cxxopts::value<double>()},
                    {"precision-fusion", "Likewise", cxxopts::value<double>()},
                    {"sparsity", "Likewise", cxxopts::value<double>()},
                    {"tau", "Where TLP stops growing", cxxopts::value<double>()},
                    {"precision-prior", "0 is the published objective", cxxopts::value<double>()},
                    {"tol", "Stop at this optimality", cxxopts::value<double>()},
                    {"max-iter", "Stop after so many outer steps", cxxopts::value<int>()}});
  line.add_options("Run", {{"threads", "One run each; 0 is all cores", by_default<std::vector<int>>("0")},
                           {"fit-only", "Leave out lists, saving and loading"},
                           {"json", "Print JSON instead of a table"},
                           {"h,help", "Print this"}});
  return line;
}

template <class T>
std::optional<T> given(const cxxopts::ParseResult& arguments, const char* name) {
  return arguments.count(name) > 0 ? std::optional(arguments[name].as<T>()) : std::nullopt;
}

template <class T>
T choice(const cxxopts::ParseResult& arguments, const std::string& name,
         const std::map<std::string, T>& known) {
  const std::string word = arguments[name].as<std::string>();
  if (known.count(word) == 0)
    throw std::invalid_argument("there is no " + name + " '" + word + "': see --help");
  return known.at(word);
}

Options options_of(const cxxopts::ParseResult& arguments) {
  Options quick, g_l1;
  quick.effort = Effort::quick;
  g_l1.n_factors = 0;
  Options s_l1 = g_l1, g_tlp = g_l1;
  s_l1.precision = Precision::identity;
  g_tlp.penalty = Penalty::tlp;
  Options options =
      choice<Options>(arguments, "method",
                      {{"default", {}}, {"quick", quick}, {"s-l1", s_l1}, {"g-l1", g_l1}, {"g-tlp", g_tlp}});
  options.solver = choice<Solver>(arguments, "solver", {{"fast", Solver::fast}, {"admm", Solver::admm}});
  const auto number = [&](const char* name) { return given<double>(arguments, name); };
  options.penalties = {number("user-fusion"), number("item-fusion"), number("precision-fusion"),
                       number("sparsity"), number("tau")};
  options.precision_prior = number("precision-prior");
  options.tol = number("tol");
  options.max_iter = given<int>(arguments, "max-iter").value_or(options.max_iter);
  if (const auto rank = given<int>(arguments, "factors")) options.n_factors = rank;
  options.seed = arguments["seed"].as<std::uint64_t>();
  return options;
}

Workload workload_of(const cxxopts::ParseResult& arguments) {
  if (const auto folder = given<std::string>(arguments, "data")) return read_arrays(*folder);
  const auto n = [&](const char* name) { return arguments[name].as<Index>(); };
  return generate({n("users"), n("items"), n("ratings"), n("features")},
                  arguments["seed"].as<std::uint64_t>());
}

// Results do not depend on the threads, so every run has the same phases.
void print_table(const BuildInfo& build, const Workload& work, const std::vector<Figures>& runs) {
  std::printf("fuserec %s, %s, %s; %zu train and %zu test ratings\n", build.version.c_str(),
              build.cpu_level.c_str(), build.openmp ? "OpenMP" : "serial (built without OpenMP)",
              work.train.ratings.value.size(), work.test.value.size());
  for (std::size_t row = 0; row < runs.front().size(); ++row) {
    std::printf("%-24s", runs.front()[row].first.c_str());
    for (const Figures& run : runs) std::printf(" %12.6g", run.at(row).second);
    std::printf("\n");
  }
}

void print_json(const BuildInfo& build, const Workload& work, const std::vector<Figures>& runs) {
  std::printf(
      R"({"version": "%s", "cpu_level": "%s", "openmp": %s, "n_train": %zu, "n_test": %zu, "runs": [)",
      build.version.c_str(), build.cpu_level.c_str(), build.openmp ? "true" : "false",
      work.train.ratings.value.size(), work.test.value.size());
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

void run(const cxxopts::ParseResult& arguments) {
  if (!arguments.unmatched().empty()) {
    throw std::invalid_argument("'" + arguments.unmatched().front() + "' belongs to no option: see --help");
  }
  const BuildInfo build = build_info();
  Options options = options_of(arguments);
  const Workload work = workload_of(arguments);
  std::vector<Figures> runs;
  for (const int threads : arguments["threads"].as<std::vector<int>>()) {
    options.runtime.threads = threads == 0 || !build.openmp ? build.threads : threads;
    runs.push_back(measure(work, options, arguments["fit-only"].as<bool>()));
  }
  (arguments["json"].as<bool>() ? print_json : print_table)(build, work, runs);
}

}  // namespace
}  // namespace fuserec::bench

int main(int argc, char** argv) try {
  cxxopts::Options line = fuserec::bench::command_line();
  const cxxopts::ParseResult arguments = line.parse(argc, argv);
  if (arguments.count("help") > 0) {
    std::fputs(line.help().c_str(), stdout);
  } else {
    fuserec::bench::run(arguments);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "fuserec-bench: %s\n", error.what());
  return 1;
}
