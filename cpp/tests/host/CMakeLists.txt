# A difficult host, for scripts/test-builds: another Eigen, other Eigen settings, and flags that would change
# fuserec's results. It takes fuserec from FUSEREC_SOURCE if that is set, and otherwise the installed one.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES CXX)

find_package(Eigen3 3.3 REQUIRED NO_MODULE)
get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
string(APPEND CMAKE_CXX_FLAGS " -I${eigen_headers} -ffast-math -march=native -Wall -Wpedantic -Werror")
add_compile_definitions(EIGEN_DEFAULT_TO_ROW_MAJOR)

if(FUSEREC_SOURCE)
  add_subdirectory(${FUSEREC_SOURCE} fuserec)
else()
  find_package(fuserec REQUIRED)
endif()

add_executable(host host.cpp)
target_link_libraries(host PRIVATE fuserec::fuserec)
target_compile_options(host PRIVATE -w)  # Eigen 3.4 has warnings of its own.
