# A project of its own, which uses an installed fuserec:
#
#   cmake -S examples/cpp -B build/example -DCMAKE_PREFIX_PATH=<where fuserec is installed>
#   cmake --build build/example
cmake_minimum_required(VERSION 3.21)
project(fuserec_example LANGUAGES CXX)

if(NOT TARGET fuserec::fuserec)
  find_package(fuserec 0.1 REQUIRED)
endif()

add_executable(train train.cpp)
target_link_libraries(train PRIVATE fuserec::fuserec)

add_executable(predict predict.cpp)
target_link_libraries(predict PRIVATE fuserec::fuserec)
