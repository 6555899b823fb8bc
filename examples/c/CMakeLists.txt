cmake_minimum_required(VERSION 4.4)
project(classify LANGUAGES C)

find_package(vulkite 0.1 REQUIRED)
add_executable(classify classify.c)
target_compile_features(classify PRIVATE c_std_23)
target_link_libraries(classify PRIVATE vulkite::vulkite)
