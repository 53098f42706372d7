#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "fuserec/build_info.h"
#include "support/cores.h"
#include "support/execution.h"
#include "support/kernel.h"
#include "support/require.h"

#if defined(FUSEREC_X86_LEVELS) && defined(_MSC_VER)
#define NOMINMAX
#include <windows.h>
#endif

namespace fuserec {
namespace {

constexpr std::array<std::string_view, 3> kLevelNames = {"baseline", "avx2", "avx512"};

CpuLevel supported_level() {
#if defined(FUSEREC_X86_LEVELS) && defined(_MSC_VER)
  if (IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE)) return CpuLevel::avx512;
  if (IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)) return CpuLevel::avx2;
#elif defined(FUSEREC_X86_LEVELS)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return wide ? CpuLevel::avx512 : CpuLevel::avx2;
  }
#endif
  return CpuLevel::baseline;
}

CpuLevel allowed_level() {
  const char* name = std::getenv("FUSEREC_CPU_LEVEL");
  if (name == nullptr || *name == '\0') return CpuLevel::avx512;
  const auto found = std::find(kLevelNames.begin(), kLevelNames.end(), name);
  require(found != kLevelNames.end(), "FUSEREC_CPU_LEVEL must be baseline, avx2 or avx512, not '", name, "'");
  return static_cast<CpuLevel>(found - kLevelNames.begin());
}

}  // namespace

CpuLevel cpu_level() {
  static const CpuLevel level = std::min(supported_level(), allowed_level());
  return level;
}

BuildInfo build_info() {
  BuildInfo info;
  info.version = FUSEREC_VERSION;
  info.cpu_level = kLevelNames[static_cast<int>(cpu_level())];
  info.openmp = follows_openmp();
  info.threads = Execution(Runtime{}).threads();
  return info;
}

}  // namespace fuserec
