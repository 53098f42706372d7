// fuserec-tests [SUITE...] runs the cases of SUITE_test.cpp, or all of them.
#include <cstdio>
#include <filesystem>
#include <set>

#include "harness.h"

namespace fuserec::testing {
namespace {

bool passes(const Case& test) try {
  test.run();
  return true;
} catch (const Failure& failure) {
  std::printf("%s:%d: false: %s\n", test.file.c_str(), failure.line, failure.claim.c_str());
  return false;
} catch (const std::exception& error) {
  std::printf("%s: unexpected exception: %s\n", test.file.c_str(), error.what());
  return false;
}

}  // namespace
}  // namespace fuserec::testing

int main(int argc, char** argv) {
  using namespace fuserec::testing;
  std::set<std::filesystem::path> files;
  for (int k = 1; k < argc; ++k) files.insert(std::string(argv[k]) + "_test.cpp");
  int n_run = 0, n_failed = 0;
  for (const Case& test : all_cases()) {
    if (!files.empty() && files.count(std::filesystem::path(test.file).filename()) == 0) continue;
    std::printf("%s\n", test.name.c_str());
    std::fflush(stdout);  // After a crash, the last line names the case.
    ++n_run;
    n_failed += !passes(test);
  }
  std::printf("%d of %d cases failed\n", n_failed, n_run);
  return n_run == 0 || n_failed > 0;
}
