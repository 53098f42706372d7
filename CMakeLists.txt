cmake_minimum_required(VERSION 3.20)
project(fuserec VERSION 0.1.0 LANGUAGES CXX)

option(FUSEREC_PYTHON "Build the Python extension" OFF)
option(FUSEREC_OPENMP "Use OpenMP where the compiler has it" ON)
option(FUSEREC_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/objects.cmake)

add_library(fuserec SHARED ${FUSEREC_OBJECTS})
add_library(fuserec::fuserec ALIAS fuserec)
target_include_directories(fuserec PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_compile_features(fuserec PUBLIC cxx_std_17)
target_link_libraries(fuserec PRIVATE ${FUSEREC_LINK_LIBRARIES})

if(FUSEREC_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources} ${FUSEREC_OBJECTS})
  fuserec_configure(_core)
  install(TARGETS _core LIBRARY DESTINATION fuserec COMPONENT python)
endif()
