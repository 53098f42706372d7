// Functions that are compiled once per CPU level and chosen at run time.
//
// A header in namespace fuserec declares one, and a file named *.simd.cpp defines it:
//
//   FUSEREC_KERNEL(double, norm, (const double* x, Index n));
//   namespace fuserec::FUSEREC_LEVEL { double norm(const double* x, Index n) {...} }
//
// Only such files may include Eigen, whose namespace the build renames for each level. They pass no Eigen
// type out, and keep their helpers inside the level's namespace.
#pragma once

#include <utility>

namespace fuserec {

enum class CpuLevel { baseline, avx2, avx512 };

CpuLevel cpu_level();

template <class Function>
struct Kernel {
  Function* by_level[3];

  template <class... Arguments>
  decltype(auto) operator()(Arguments&&... arguments) const {
    return by_level[static_cast<int>(cpu_level())](std::forward<Arguments>(arguments)...);
  }
};

}  // namespace fuserec

#ifdef FUSEREC_X86_LEVELS
#define FUSEREC_LEVELS_OF(name) baseline::name, avx2::name, avx512::name
#else
#define FUSEREC_LEVELS_OF(name) baseline::name, baseline::name, baseline::name
#endif

#define FUSEREC_KERNEL(Result, name, parameters)    \
  namespace baseline {                              \
  Result name parameters;                           \
  }                                                 \
  namespace avx2 {                                  \
  Result name parameters;                           \
  }                                                 \
  namespace avx512 {                                \
  Result name parameters;                           \
  }                                                 \
  inline constexpr Kernel<Result parameters> name { \
    {                                               \
      FUSEREC_LEVELS_OF(name)                       \
    }                                               \
  }
