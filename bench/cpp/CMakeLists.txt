add_executable(fuserec-bench main.cpp measure.cpp workload.cpp)
target_include_directories(fuserec-bench SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/cpp/third_party/cxxopts)
target_compile_definitions(fuserec-bench PRIVATE CXXOPTS_NO_REGEX)
target_link_libraries(fuserec-bench PRIVATE fuserec::fuserec)
fuserec_warn(fuserec-bench)

file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(fuserec-bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library}")
install(TARGETS fuserec-bench)
