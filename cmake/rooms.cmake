string(TOLOWER ${CMAKE_SYSTEM_NAME} platform)

add_library(vulkite_settings INTERFACE)
target_include_directories(vulkite_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(vulkite_settings INTERFACE VULKITE_VERSION="${PROJECT_VERSION}")
target_compile_options(vulkite_settings INTERFACE
  $<$<CXX_COMPILER_ID:GNU,Clang>:-Wall -Wextra -Werror -Wno-missing-field-initializers>)
# Only the headers: src/base/fmt_library.cpp is the library.
target_include_directories(vulkite_settings SYSTEM INTERFACE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)

# Makes the static library vulkite_<name> from the current folder's sources and those in its
# linux/ or windows/, and on Linux the test program <name>_test from its *_test.cpp files. The other
# arguments are the libraries that it uses.
function(vulkite_room name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  file(GLOB platform_sources CONFIGURE_DEPENDS ${platform}/*.cpp)
  # Apart, so that the macros of the system's headers stay out of the rest.
  set_source_files_properties(${platform_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(vulkite_${name} STATIC ${sources} ${platform_sources})
  target_link_libraries(vulkite_${name} PUBLIC vulkite_settings ${ARGN})
  if(tests AND VULKITE_BUILD_TESTS AND LINUX)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE vulkite_${name} GTest::gtest_main)
    set_target_properties(${name}_test PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endfunction()
