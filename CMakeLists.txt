cmake_minimum_required(VERSION 3.21)
project(fuserec VERSION 0.1.0 LANGUAGES CXX)

option(FUSEREC_PYTHON "Build the Python extension" OFF)
option(FUSEREC_TESTS "Build the C++ tests" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(FUSEREC_BENCH "Build fuserec-bench, which needs getopt_long" ${PROJECT_IS_TOP_LEVEL} "NOT MSVC" OFF)
option(FUSEREC_OPENMP "Follow OpenMP's limits on threads, where the compiler has OpenMP" ON)
option(FUSEREC_UNITY "Compile the sources of each folder together, in under half the time" ON)
option(FUSEREC_WIDE_LEVELS "On x86-64, add AVX2 and AVX-512 kernels, chosen at run time" ON)
option(FUSEREC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FUSEREC_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/objects.cmake)
include(cmake/library.cmake)

if(FUSEREC_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources} ${FUSEREC_OBJECTS})
  fuserec_configure(_core)
  set_target_properties(_core PROPERTIES UNITY_BUILD ${FUSEREC_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  fuserec_optimise_lightly(_core)  # The bindings only convert arguments.
  install(TARGETS _core LIBRARY DESTINATION fuserec COMPONENT python EXCLUDE_FROM_ALL)
endif()

if(SKBUILD AND FUSEREC_PYTHON)
  # The extension includes pybind11, so a wheel carries the notice of the release that it was built with.
  set(notice ${PROJECT_BINARY_DIR}/pybind11-notice)
  execute_process(OUTPUT_FILE ${notice} COMMAND_ERROR_IS_FATAL ANY COMMAND ${Python_EXECUTABLE} -c
    "import importlib.metadata as m; print(m.distribution('pybind11').read_text('licenses/LICENSE').strip())")
  install(FILES ${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/pybind11 RENAME LICENSE
    COMPONENT python EXCLUDE_FROM_ALL)
endif()

if(FUSEREC_BENCH)
  add_subdirectory(bench/cpp)
endif()

if(FUSEREC_TESTS)
  enable_testing()
  add_subdirectory(cpp/tests)
endif()
