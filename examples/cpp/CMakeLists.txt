cmake_minimum_required(VERSION 4.4)
project(classify LANGUAGES CXX)

# It uses no modules, and GCC 16's scan for them fails on paths with letters outside ASCII.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(vulkite 0.1 REQUIRED)
add_executable(classify classify.cpp)
target_compile_features(classify PRIVATE cxx_std_23)
target_link_libraries(classify PRIVATE vulkite::vulkite)
