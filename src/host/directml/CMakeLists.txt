cmake_path(GET ONNXRUNTIME_INCLUDE_DIR PARENT_PATH onnxruntime_core)
find_path(ONNXRUNTIME_DML_INCLUDE_DIR dml_provider_factory.h
  HINTS ${ONNXRUNTIME_INCLUDE_DIR} ${onnxruntime_core}/providers/dml REQUIRED)

# A library of its own, so that the macros of Windows' headers stay out of the host's batches.
vulkite_room(directml_route vulkite_directml onnxruntime_headers nlohmann_json::nlohmann_json)
target_include_directories(vulkite_directml_route PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(vulkite_directml_route SYSTEM PRIVATE ${ONNXRUNTIME_DML_INCLUDE_DIR})
