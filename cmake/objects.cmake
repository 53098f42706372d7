# Compiles the library into FUSEREC_OBJECTS. Files named *.simd.cpp are compiled once per CPU level, each time
# into namespaces of their own (see cpp/src/support/kernel.h).

set(fuserec_levels baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  if(FUSEREC_WIDE_LEVELS)
    list(APPEND fuserec_levels avx2 avx512)
  endif()
  if(MSVC)
    set(fuserec_flags_avx2 /arch:AVX2)
    set(fuserec_flags_avx512 /arch:AVX512)
  else()
    set(fuserec_flags_avx2 -mavx2 -mfma)
    set(fuserec_flags_avx512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl -mavx512bw)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC does not align the stack for wide vectors on Windows.
    list(APPEND fuserec_flags_avx2 -Wa,-muse-unaligned-vector-move)
    list(APPEND fuserec_flags_avx512 -Wa,-muse-unaligned-vector-move)
  endif()
  if(NOT MSVC AND NOT PROJECT_IS_TOP_LEVEL)
    # A host's -march=native would widen each level, and its tuning would change how sums round.
    set(fuserec_flags_baseline -mtune=generic -mno-avx)
    list(APPEND fuserec_flags_avx2 -mtune=generic -mno-avx512f)
    list(APPEND fuserec_flags_avx512 -mtune=generic)
  endif()
endif()

file(GLOB_RECURSE fuserec_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/src/*.cpp)
set(fuserec_simd_sources ${fuserec_sources})
list(FILTER fuserec_simd_sources INCLUDE REGEX "\\.simd\\.cpp$")
list(FILTER fuserec_sources EXCLUDE REGEX "\\.simd\\.cpp$")

# This is the only source that is compiled with OpenMP.
set(fuserec_cores_source ${PROJECT_SOURCE_DIR}/cpp/src/support/cores.cpp)
list(REMOVE_ITEM fuserec_sources ${fuserec_cores_source})
add_library(fuserec_cores OBJECT ${fuserec_cores_source})
fuserec_configure(fuserec_cores)
target_compile_options(fuserec_cores PRIVATE ${fuserec_flags_baseline})
target_link_libraries(fuserec_cores PRIVATE ${fuserec_openmp})

# Most of a small source's time goes to the headers and templates that its neighbours need too. So a folder is
# compiled as one unit, and so are the kernels, apart from the slow one of dense algebra. Names in anonymous
# namespaces must differ within a unit.
foreach(source IN LISTS fuserec_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME unit)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
endforeach()
set(fuserec_light_kernels ${fuserec_simd_sources})
list(FILTER fuserec_light_kernels EXCLUDE REGEX "/dense\\.simd\\.cpp$")
set_source_files_properties(${fuserec_light_kernels} PROPERTIES UNITY_GROUP kernels)
set(fuserec_unity UNITY_BUILD ${FUSEREC_UNITY} UNITY_BUILD_MODE GROUP)

add_library(fuserec_common OBJECT ${fuserec_sources})
fuserec_configure(fuserec_common)
set_target_properties(fuserec_common PROPERTIES ${fuserec_unity})
target_compile_options(fuserec_common PRIVATE ${fuserec_flags_baseline})

# SYSTEM hides Eigen's warnings, but would let the include path of a host's Eigen come first.
if(PROJECT_IS_TOP_LEVEL)
  set(fuserec_system SYSTEM)
endif()

# The linker keeps the first copy of an inline function, so the objects stay in order of rising level.
set(FUSEREC_OBJECTS $<TARGET_OBJECTS:fuserec_common> $<TARGET_OBJECTS:fuserec_cores>)
foreach(level IN LISTS fuserec_levels)
  add_library(fuserec_${level} OBJECT ${fuserec_simd_sources})
  fuserec_configure(fuserec_${level})
  set_target_properties(fuserec_${level} PROPERTIES ${fuserec_unity})
  target_include_directories(fuserec_${level} ${fuserec_system} BEFORE PRIVATE
    ${PROJECT_SOURCE_DIR}/cpp/third_party/eigen)
  # Eigen's hand-unrolled AVX-512 product triples the time to compile, and is no faster than its general one.
  target_compile_definitions(fuserec_${level} PRIVATE FUSEREC_LEVEL=${level} Eigen=FuserecEigen_${level}
    EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG EIGEN_USE_AVX512_GEMM_KERNELS=0)
  # GCC 12 warns about its own AVX-512 headers.
  target_compile_options(fuserec_${level} PRIVATE ${fuserec_flags_${level}}
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
  list(APPEND FUSEREC_OBJECTS $<TARGET_OBJECTS:fuserec_${level}>)
endforeach()
