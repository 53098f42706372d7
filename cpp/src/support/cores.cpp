#include "support/cores.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "support/cpu_quota.h"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __linux__
#include <pthread.h>
#endif

namespace fuserec {
namespace {

constexpr int kMostPerCore = 4;  // More threads would only cost memory.

const int process_quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");

// It is 0 unless the variable starts with a positive number.
int environment_threads() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  return text == nullptr ? 0 : std::max(std::atoi(text), 0);
}

}  // namespace

bool follows_openmp() {
#ifdef _OPENMP
  return true;
#else
  return false;
#endif
}

int usable_threads(int wanted) {
  const int named = environment_threads();
#ifdef _OPENMP
  if (omp_in_parallel()) return 1;
  const int cores = omp_get_num_procs(), offered = omp_get_max_threads();
#else
  const int cores = std::max(int(std::thread::hardware_concurrency()), 1), offered = named ? named : cores;
#endif
  if (wanted <= 0) wanted = named ? offered : std::min(offered, process_quota);
  return std::min(wanted, kMostPerCore * cores);
}

void allow_every_core([[maybe_unused]] std::thread& thread) {
#if defined(__GLIBC__) && _OPENMP >= 201511
  if (omp_get_proc_bind() == omp_proc_bind_false) return;
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &allowed);
  }
  pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
#endif
}

}  // namespace fuserec
