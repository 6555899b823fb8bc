find_package(CLI11 CONFIG REQUIRED)

# Of the other folders it uses only base's helpers: all the work goes through the public API.
vulkite_room(cli vulkite vulkite_base nlohmann_json::nlohmann_json)

add_executable(vulkite_command main/main.cpp)
target_link_libraries(vulkite_command PRIVATE vulkite_cli CLI11::CLI11 vulkite_portable)
set_target_properties(vulkite_command PROPERTIES OUTPUT_NAME vulkite)
# It only parses arguments, and CLI11 is slow to optimise.
target_compile_options(vulkite_command PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O1>)

if(LINUX)
  set_target_properties(vulkite_command PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib")
  # A RUNPATH, unlike an RPATH, does not reach what the GPU's driver loads.
  target_link_options(vulkite_command PRIVATE LINKER:--enable-new-dtags)
else()
  add_library(command_manifest OBJECT windows/vulkite.rc)
  set_source_files_properties(windows/vulkite.rc PROPERTIES
    OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/windows/vulkite.manifest)
  target_link_libraries(vulkite_command PRIVATE command_manifest)
  # Or its import library would take the name of the DLL's.
  set_target_properties(vulkite_command PROPERTIES ARCHIVE_OUTPUT_NAME vulkite_command)
endif()
