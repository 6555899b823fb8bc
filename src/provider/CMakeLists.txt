# Only the headers: the process brings its own ONNX Runtime.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_ep_c_api.h
  PATH_SUFFIXES onnxruntime/core/session onnxruntime REQUIRED)
add_library(onnxruntime_headers INTERFACE)
target_include_directories(onnxruntime_headers SYSTEM INTERFACE ${ONNXRUNTIME_INCLUDE_DIR})

vulkite_room(provider vulkite_plan onnxruntime_headers)

if(VULKITE_BUILD_TESTS AND LINUX)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/cpp ${PROJECT_BINARY_DIR}/tests/cpp)
endif()
