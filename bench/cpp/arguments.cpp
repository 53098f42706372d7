#include "arguments.h"

#include <getopt.h>

#include <iomanip>

namespace fuserec::bench {
namespace {

constexpr const char* kAbout =
    R"(Times one fit of the C++ library, with no search, and the calls on its model.

  fit_s, fit.*_s     the whole fit, and its phases, in seconds of wall time
  rmse, predict_s    all test ratings, predicted with their std
  item_graph_s       the links between items, with their tests
  distribution_s     the chance of each level for all test ratings, if the scale has levels
  recommend_first_s  the first list, which fits the choice model unless a fit on events has
  similar_all_s      the ten items most like each item
  recommend_all_s    the top ten of every user
  recall             the mean share of a user's test items that are in that top ten
  recommend_one_ms   the top ten of one user, as a median
  reasons_one_ms     the same with reasons
  similar_one_ms     the ten items most like one item, as a median
  fold_in_ms         the top ten of a new user who brings 20 rows, as a median
  update_s           an update with a tenth of the test rows, the choice model included
  save_s, load_s     through a temporary file, which saving flushes to the disk
  peak_mb            the most memory that the process has held so far, data included

Examples:
  fuserec-bench --users 100000 --items 20000 --ratings 10000000 --threads 1,2
  fuserec-bench --data arrays --method g-l1 --solver admm --fit-only --json
)";

struct Flag {
  const char* name;
  const char* value;  // What it takes, or null for a switch.
  const char* meaning;
  const char* by_default = nullptr;
};

constexpr Flag kFlags[] = {
    {"data", "FOLDER", "Ratings from fuserec.export_arrays"},
    {"users", "N", "Without --data, generate so many", "6000"},
    {"items", "N", "Likewise", "4000"},
    {"ratings", "N", "Likewise; a tenth are test ratings", "1000000"},
    {"features", "N", "Likewise, for each side", "4"},
    {"seed", "N", "Of the data and the fit", "0"},
    {"events", nullptr, "Take the rows as events, which fits the choice model alone"},
    {"method", "NAME", "default, quick, s-l1, g-l1 or g-tlp", "default"},
    {"solver", "NAME", "fast or admm", "fast"},
    {"factors", "N", "The rank. It and the rest default from the data"},
    {"user-fusion", "X", "A weight of the objective"},
    {"item-fusion", "X", "Likewise"},
    {"precision-fusion", "X", "Likewise"},
    {"sparsity", "X", "Likewise"},
    {"tau", "X", "Where TLP stops growing"},
    {"precision-prior", "X", "0 is the published objective"},
    {"tol", "X", "Stop at this optimality"},
    {"max-iter", "N", "Stop after so many outer steps"},
    {"threads", "N,N,...", "One run each; 0 is all cores", "0"},
    {"fit-only", nullptr, "Only fit and predict"},
    {"json", nullptr, "Print JSON instead of a table"},
    {"help", nullptr, "Print this"},
};

}  // namespace

std::string help() {
  std::ostringstream text;
  text << kAbout << "\nOptions:\n" << std::left;
  for (const Flag& flag : kFlags) {
    text << "  --" << std::setw(21) << std::string(flag.name) + " " + (flag.value ? flag.value : "")
         << flag.meaning;
    if (flag.by_default) text << " (default: " << flag.by_default << ")";
    text << "\n";
  }
  return text.str();
}

Arguments::Arguments(int argc, char** argv) {
  constexpr int kFirst = 256;  // Codes past those of the one-letter options.
  std::vector<option> table;
  for (const Flag& flag : kFlags) {
    table.push_back(
        {flag.name, flag.value ? required_argument : no_argument, nullptr, kFirst + int(table.size())});
    if (flag.by_default) words_[flag.name] = flag.by_default;
  }
  table.push_back({});
  for (int code; (code = getopt_long(argc, argv, "h", table.data(), nullptr)) != -1;) {
    if (code == '?') throw std::invalid_argument("see --help");  // getopt_long has printed the cause.
    words_[code == 'h' ? "help" : kFlags[code - kFirst].name] = optarg ? optarg : "";
  }
  if (optind < argc)
    throw std::invalid_argument("'" + std::string(argv[optind]) + "' belongs to no option: see --help");
}

std::vector<int> Arguments::numbers(const std::string& flag) const {
  std::istringstream list(word(flag) + ",");
  std::vector<int> all;
  for (std::string entry; std::getline(list, entry, ',');) all.push_back(parse<int>(flag, entry));
  return all;
}

}  // namespace fuserec::bench
