#pragma once

#include <string>

#include "fuserec/export.h"

namespace fuserec {

struct BuildInfo {
  std::string version;
  std::string cpu_level;  // "baseline", "avx2" or "avx512". The variable FUSEREC_CPU_LEVEL can lower it.
  bool openmp = false;    // Whether OpenMP's settings at run time, and so threadpoolctl, limit the threads.
  int threads = 1;        // What Runtime::threads = 0 means here.
};

FUSEREC_API BuildInfo build_info();

}  // namespace fuserec
