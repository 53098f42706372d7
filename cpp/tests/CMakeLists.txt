# The tests link the shared library, as a host does. Some look inside a model, whose lock is not exported.
file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuserec-tests ${test_sources} ../src/support/mutex.cpp)
target_include_directories(fuserec-tests PRIVATE ../src)
target_compile_definitions(fuserec-tests PRIVATE FUSEREC_MODELS="${PROJECT_SOURCE_DIR}/tests/models")
target_link_libraries(fuserec-tests PRIVATE fuserec::fuserec Threads::Threads)
fuserec_warn(fuserec-tests)
fuserec_optimise_lightly(fuserec-tests)
set_target_properties(fuserec-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.cpp)
list(TRANSFORM suites REPLACE "_test\\.cpp$" "")
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND fuserec-tests ${suite})
endforeach()

# Tests of functions that the library does not export link its objects instead.
file(GLOB internal_sources CONFIGURE_DEPENDS internal/*.cpp)
add_executable(fuserec-internal-tests main.cpp ${internal_sources} ${FUSEREC_OBJECTS})
fuserec_configure(fuserec-internal-tests)
fuserec_optimise_lightly(fuserec-internal-tests)
target_include_directories(fuserec-internal-tests PRIVATE .)
add_test(NAME internal COMMAND fuserec-internal-tests)

# The runs above take the widest level that the CPU has.
list(POP_BACK fuserec_levels)
list(REMOVE_ITEM suites fuzz)
foreach(level IN LISTS fuserec_levels)
  add_test(NAME level_${level} COMMAND fuserec-tests ${suites})
  set_tests_properties(level_${level} PROPERTIES ENVIRONMENT FUSEREC_CPU_LEVEL=${level})
  add_test(NAME internal_${level} COMMAND fuserec-internal-tests)
  set_tests_properties(internal_${level} PROPERTIES ENVIRONMENT FUSEREC_CPU_LEVEL=${level})
endforeach()

if(FUSEREC_BENCH)
  add_test(NAME bench COMMAND fuserec-bench --users 200 --items 50 --ratings 3000 --threads 1,2)
endif()
