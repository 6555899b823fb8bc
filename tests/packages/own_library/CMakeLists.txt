cmake_minimum_required(VERSION 4.4)
project(plugin LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(vulkite 0.1 REQUIRED)
add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE vulkite::vulkite)
set_target_properties(plugin PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
