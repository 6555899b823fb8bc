# What `cmake --install` lays out. The wheel and the NuGet package are made from that tree.
include(CMakePackageConfigHelpers)

# The header set gives the same folder, in a form that can be exported.
set_target_properties(vulkite PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
target_sources(vulkite INTERFACE FILE_SET HEADERS BASE_DIRS include
  FILES include/vulkite/vulkite.h include/vulkite/vulkite.hpp)
target_compile_features(vulkite INTERFACE $<INSTALL_INTERFACE:cxx_std_23>)
set_target_properties(vulkite_command PROPERTIES EXPORT_NAME command)

# Never lib64: the command looks for the library in ../lib.
install(TARGETS vulkite vulkite_command EXPORT vulkite LIBRARY DESTINATION lib FILE_SET HEADERS)
install(EXPORT vulkite NAMESPACE vulkite:: FILE vulkiteConfig.cmake DESTINATION lib/cmake/vulkite)
write_basic_package_version_file(vulkiteConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/vulkiteConfigVersion.cmake DESTINATION lib/cmake/vulkite)

install(CODE "
  set(prefixes [[${CMAKE_PREFIX_PATH}]])
  set(mingw [[${MINGW_PREFIX}]])
  set(notices [[${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES.txt]])
  include([[${CMAKE_CURRENT_LIST_DIR}/notices.cmake]])")
install(FILES LICENSE ${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES.txt DESTINATION share/doc/vulkite)
