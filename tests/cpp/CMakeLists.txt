# Run by tests/test_cpp_registration.py. Like a user's program, it does not link libvulkite.so.
add_executable(cpp_registration registration.cpp)
target_link_libraries(cpp_registration PRIVATE vulkite_base onnxruntime_headers vulkite_portable)
target_compile_definitions(cpp_registration PRIVATE ORT_API_MANUAL_INIT)
set_target_properties(cpp_registration PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
