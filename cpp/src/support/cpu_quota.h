#pragma once

#include <string>

namespace fuserec {

// The cores' worth of time that Linux's control groups grant a process, rounded up, or the largest int if
// they set no limit. The file `membership` lists the process's groups, whose folders lie under `root`.
int cpu_quota(const std::string& membership, const std::string& root);

}  // namespace fuserec
