# Programs and libraries that the tests in this folder run.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_subdirectory(sharing)

add_library(crashing_driver SHARED crashing_driver.cpp)
target_link_libraries(crashing_driver PRIVATE vulkite_settings vulkite_portable)

add_subdirectory(directml)
