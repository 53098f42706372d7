# Compiles the library into FUSEREC_OBJECTS. Files named *.simd.cpp are compiled once per CPU level, each time
# into namespaces of their own (see cpp/src/support/kernel.h).

find_package(Threads REQUIRED)
set(FUSEREC_LINK_LIBRARIES Threads::Threads)
if(FUSEREC_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(FUSEREC_OPENMP AND OpenMP_CXX_FOUND)
  list(APPEND FUSEREC_LINK_LIBRARIES OpenMP::OpenMP_CXX)
else()
  message(STATUS "fuserec: no OpenMP, so the library is serial")
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(fuserec_levels baseline avx2 avx512)
else()
  set(fuserec_levels baseline)
endif()
if(MSVC)
  set(fuserec_flags_avx2 /arch:AVX2)
  set(fuserec_flags_avx512 /arch:AVX512)
else()
  set(fuserec_flags_avx2 -mavx2 -mfma)
  set(fuserec_flags_avx512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl -mavx512bw)
endif()

function(fuserec_configure target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/cpp/include ${PROJECT_SOURCE_DIR}/cpp/src)
  target_compile_definitions(${target} PRIVATE FUSEREC_BUILDING FUSEREC_VERSION="${PROJECT_VERSION}"
    $<$<IN_LIST:avx2,${fuserec_levels}>:FUSEREC_X86_LEVELS>)
  target_link_libraries(${target} PRIVATE ${FUSEREC_LINK_LIBRARIES})
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise /bigobj)
  else()
    # NaN marks missing values and infinity a fully fused penalty, so a host's -ffast-math must not apply.
    target_compile_options(${target} PRIVATE -fno-fast-math -fno-math-errno -fopenmp-simd -Wall -Wextra -Wshadow
      $<$<BOOL:${FUSEREC_WERROR}>:-Werror>)
  endif()
endfunction()

file(GLOB_RECURSE fuserec_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/src/*.cpp)
set(fuserec_simd_sources ${fuserec_sources})
list(FILTER fuserec_simd_sources INCLUDE REGEX "\\.simd\\.cpp$")
list(FILTER fuserec_sources EXCLUDE REGEX "\\.simd\\.cpp$")

add_library(fuserec_common OBJECT ${fuserec_sources})
fuserec_configure(fuserec_common)

# The linker keeps the first copy of an inline function, so the objects stay in order of rising level.
set(FUSEREC_OBJECTS $<TARGET_OBJECTS:fuserec_common>)
foreach(level IN LISTS fuserec_levels)
  add_library(fuserec_${level} OBJECT ${fuserec_simd_sources})
  fuserec_configure(fuserec_${level})
  target_include_directories(fuserec_${level} SYSTEM BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/cpp/third_party/eigen)
  target_compile_definitions(fuserec_${level} PRIVATE
    FUSEREC_LEVEL=${level} Eigen=FuserecEigen_${level} EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG)
  # GCC 12 warns about its own AVX-512 headers.
  target_compile_options(fuserec_${level} PRIVATE ${fuserec_flags_${level}}
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
  list(APPEND FUSEREC_OBJECTS $<TARGET_OBJECTS:fuserec_${level}>)
endforeach()
