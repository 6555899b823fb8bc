cmake_minimum_required(VERSION 4.4)
project(overhead LANGUAGES C)

find_package(vulkite 0.1 REQUIRED)
add_executable(overhead overhead.c)
target_compile_features(overhead PRIVATE c_std_23)
target_compile_options(overhead PRIVATE -Wall -Wextra -Werror)
target_link_libraries(overhead PRIVATE vulkite::vulkite)
# From build/overhead/c to build/lib, so that the two can be copied to a machine with a GPU.
set_target_properties(overhead PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../../lib)
