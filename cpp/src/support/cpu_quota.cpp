#include "support/cpu_quota.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

namespace fuserec {
namespace {

constexpr int kUnlimited = std::numeric_limits<int>::max();

// A group may run for `quota` microseconds in each `period`. No limit is "max" in version 2, and -1 in
// version 1.
int group_quota(const std::string& folder, bool version2) {
  double quota = 0, period = 0;
  if (version2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? int(std::min<double>(std::ceil(quota / period), kUnlimited)) : kUnlimited;
}

}  // namespace

int cpu_quota(const std::string& membership, const std::string& root) {
  int least = kUnlimited;
  std::ifstream lines(membership);
  // A line is number:controllers:path, and that of version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    const bool version2 = controllers.empty();
    if (!version2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // Every ancestor's limit applies. A container may see only its own group, mounted in place of the
    // topmost.
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      least = std::min(least, group_quota(root + (version2 ? "" : "/cpu") + path, version2));
    }
  }
  return least;
}

}  // namespace fuserec
