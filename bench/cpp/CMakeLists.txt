add_executable(fuserec-bench arguments.cpp main.cpp measure.cpp workload.cpp)
target_link_libraries(fuserec-bench PRIVATE fuserec::fuserec)
fuserec_warn(fuserec-bench)

file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(fuserec-bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library}")
install(TARGETS fuserec-bench)
