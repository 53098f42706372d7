# How fuserec's own sources are compiled, whatever the project around it has chosen for its own.

find_package(Threads REQUIRED)
set(FUSEREC_LINK_LIBRARIES Threads::Threads)
if(FUSEREC_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(FUSEREC_OPENMP AND OpenMP_CXX_FOUND)
  set(fuserec_openmp OpenMP::OpenMP_CXX)
  # Linking the target itself would add OpenMP's compiler flag to every source.
  list(APPEND FUSEREC_LINK_LIBRARIES ${OpenMP_CXX_LIBRARIES})
endif()

if(FUSEREC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Link-time optimisation would mix the CPU levels, a host's unity build would mix our private names, and its
# EIGEN_ macros are meant for its own Eigen. These settings end with this directory.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_UNITY_BUILD OFF)
get_directory_property(fuserec_definitions COMPILE_DEFINITIONS)
list(FILTER fuserec_definitions EXCLUDE REGEX "^EIGEN_")
set_directory_properties(PROPERTIES COMPILE_DEFINITIONS "${fuserec_definitions}")

function(fuserec_warn target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /utf-8 /Zc:preprocessor)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  elseif(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${FUSEREC_WERROR}>:-Werror>)
  else()
    target_compile_options(${target} PRIVATE -w)
  endif()
endfunction()

function(fuserec_optimise_lightly target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# For targets that compile the library's internals.
function(fuserec_configure target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} BEFORE PRIVATE
    ${PROJECT_SOURCE_DIR}/cpp/include ${PROJECT_SOURCE_DIR}/cpp/src)
  target_compile_definitions(${target} PRIVATE FUSEREC_BUILDING FUSEREC_VERSION="${PROJECT_VERSION}"
    $<$<IN_LIST:avx2,${fuserec_levels}>:FUSEREC_X86_LEVELS>)
  target_link_libraries(${target} PRIVATE ${FUSEREC_LINK_LIBRARIES})
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise /bigobj /EHsc)
    # This guards every `#pragma omp simd`, which MSVC ignores under /openmp-. It rejects them under /openmp,
    # and under /openmp:experimental it compiles their loops with /fp:fast, which loses NaN.
    # /permissive- reads templates and lambdas as other compilers do. Some releases refuse it beside /openmp.
    if(NOT target STREQUAL "fuserec_cores")
      target_compile_options(${target} PRIVATE /openmp- /permissive-)
    endif()
  else()
    # NaN marks missing values and infinity a fully fused penalty, so a host's -ffast-math must not apply.
    # Without errno and traps, which change no value, GCC vectorises roots and loops with a choice in them.
    target_compile_options(${target} PRIVATE -fno-fast-math -fno-math-errno -fno-trapping-math -fopenmp-simd
      $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>  # In a unity build GCC takes each source for a header.
      $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)  # A simd loop may stay scalar, as when sanitized.
  endif()
  if(NOT MSVC AND NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES CXX_STANDARD 17)
    target_compile_options(${target} PRIVATE -fexceptions -frtti -fno-lto)
  endif()
  fuserec_warn(${target})
endfunction()
