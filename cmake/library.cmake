# The target fuserec::fuserec, and its installation. It is a shared library that exports the public API and
# nothing else, so no template that a host compiles with its own flags can stand in for one of ours.

add_library(fuserec SHARED ${FUSEREC_OBJECTS})
add_library(fuserec::fuserec ALIAS fuserec)
set_target_properties(fuserec PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(fuserec PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(fuserec PUBLIC cxx_std_17)
target_link_libraries(fuserec PRIVATE ${FUSEREC_LINK_LIBRARIES})
if(UNIX AND NOT APPLE)
  target_link_options(fuserec PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
endif()

include(CMakePackageConfigHelpers)
set(fuserec_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/fuserec)
write_basic_package_version_file(fuserecConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS fuserec EXPORT fuserec)
install(EXPORT fuserec NAMESPACE fuserec:: FILE fuserecConfig.cmake DESTINATION ${fuserec_package_dir})
install(FILES ${PROJECT_BINARY_DIR}/fuserecConfigVersion.cmake DESTINATION ${fuserec_package_dir})
install(DIRECTORY cpp/include/fuserec TYPE INCLUDE)
install(FILES cpp/third_party/eigen/COPYING.MPL2 DESTINATION ${CMAKE_INSTALL_DATADIR}/licenses/fuserec/eigen)
