add_library(shared_objects INTERFACE)
target_include_directories(shared_objects INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests/cpp)
target_compile_options(shared_objects INTERFACE -O0)  # quicker to build
target_link_libraries(shared_objects INTERFACE vulkite_base vulkite_portable)

# It is both the stand-in for vulkan-1.dll and the app's side for C#.
add_library(shared_handles SHARED shared_handles.cpp sharing_app.cpp
  ../../cpp/sharing_loader.cpp ../../packages/exporter/exporter.cpp)
target_link_libraries(shared_handles PRIVATE shared_objects)

add_executable(sharing sharing.cpp ${PROJECT_SOURCE_DIR}/src/provider/runtime.cpp)
target_link_libraries(sharing PRIVATE shared_objects vulkite onnxruntime_headers)
