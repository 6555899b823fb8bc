cmake_minimum_required(VERSION 4.4)
project(vulkite VERSION 0.1.0 LANGUAGES CXX)

set(oldest_gcc 16)
if(MINGW)
  set(oldest_gcc 15)  # the newest cross compiler that is packaged
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "vulkite needs GCC ${oldest_gcc} or later; ./dev build installs it")
endif()

option(VULKITE_BUILD_TESTS "Build the unit tests, and the programs that tests/ runs" ON)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Headers take most of the time that a small file compiles in. So no two files of a folder may use
# one name, even in unnamed namespaces.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
# GTest sets this too. Left to it, -pthread would appear only at the second configure, and every file
# would compile again.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
if(VULKITE_BUILD_TESTS AND LINUX)
  find_package(GTest CONFIG REQUIRED)
  enable_testing()
endif()

include(cmake/rooms.cmake)
include(cmake/${platform}.cmake)

# A folder may use only those before it.
set(rooms base graph vulkan kernels ops passes plan provider directml host cli)
if(NOT WIN32)
  list(REMOVE_ITEM rooms directml)
endif()
foreach(room ${rooms})
  add_subdirectory(src/${room})
endforeach()

include(cmake/package.cmake)
if(VULKITE_BUILD_TESTS AND LINUX)
  add_subdirectory(tests/packages/exporter)
elseif(VULKITE_BUILD_TESTS)
  add_subdirectory(tests/windows)
  add_subdirectory(bench/directml)
endif()
