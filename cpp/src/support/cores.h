// How many threads a call may use, and where they run. This is all that the library asks of OpenMP, so that
// threadpoolctl and a host's own OpenMP settings govern it.
#pragma once

#include <thread>

namespace fuserec {

bool follows_openmp();

// The threads of a call that asks for `wanted`, in which 0 is the default: OMP_NUM_THREADS, or else the cores
// that the process's affinity and CPU quota allow. Inside a host's OpenMP region it is 1.
int usable_threads(int wanted);

// Under OMP_PROC_BIND the caller is pinned to one core, and a thread that it starts would share that core.
void allow_every_core(std::thread& thread);

}  // namespace fuserec
