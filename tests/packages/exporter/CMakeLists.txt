add_library(exporter SHARED exporter.cpp)
target_link_libraries(exporter PRIVATE sharing_app vulkite_settings vulkite_portable)
target_include_directories(exporter PRIVATE ${PROJECT_SOURCE_DIR}/tests/cpp)
set_target_properties(exporter PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
