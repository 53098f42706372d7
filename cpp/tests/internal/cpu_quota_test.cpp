// The CPU quota, read from copies of the files that Linux shows in each kind of container.
#include "support/cpu_quota.h"

#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <random>

#include "harness.h"

namespace fuserec::testing {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();

int quota_of(const std::string& membership, std::map<std::string, std::string> files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("fuserec-" + std::to_string(std::random_device()()));
  files["membership"] = membership;
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const int quota = cpu_quota((root / "membership").string(), root.string());
  fs::remove_all(root);
  return quota;
}

TEST_CASE(a_quota_is_rounded_up_to_whole_cores) {
  CHECK(quota_of("0::/", {{"cpu.max", "200000 100000"}}) == 2);
  CHECK(quota_of("0::/", {{"cpu.max", "250000 100000"}}) == 3);
  CHECK(quota_of("0::/", {{"cpu.max", "1000 100000"}}) == 1);
}

TEST_CASE(the_tightest_ancestor_sets_the_quota) {
  CHECK(quota_of("0::/pods/a:b/task", {{"pods/cpu.max", "800000 100000"},
                                       {"cpu.max", "300000 100000"},
                                       {"other/cpu.max", "100000 100000"}}) == 3);
  CHECK(quota_of("0::/pods/task", {{"pods/cpu.max", "400000 100000"}, {"pods/task/cpu.max", "max 100000"}}) ==
        4);
}

TEST_CASE(version_1_has_its_quota_under_the_cpu_controller) {
  const std::string membership = "5:cpuset:/small\n4:cpu,cpuacct:/docker/abc\n0::/";
  for (const std::string folder : {"cpu/docker/abc/", "cpu/"}) {  // As the host sees it, and the container.
    CHECK(quota_of(membership, {{folder + "cpu.cfs_quota_us", "100000"},
                                {folder + "cpu.cfs_period_us", "50000"},
                                {"cpu/small/cpu.cfs_quota_us", "50000"},
                                {"cpu/small/cpu.cfs_period_us", "50000"}}) == 2);
  }
}

TEST_CASE(without_a_readable_quota_there_is_no_limit) {
  CHECK(quota_of("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}) ==
        kUnlimited);
  for (const char* text : {"max 100000", "", "100000", "100000 0", "1e300 1"}) {
    CHECK(quota_of("0::/", {{"cpu.max", text}}) == kUnlimited);
  }
  CHECK(quota_of("nonsense", {}) == kUnlimited);
  CHECK(cpu_quota("no such file", "no such folder") == kUnlimited);
}

}  // namespace
}  // namespace fuserec::testing
