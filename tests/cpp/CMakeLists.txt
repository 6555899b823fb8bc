# Programs and libraries that the tests in the folder above run.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Like a user's program, it does not link libvulkite.so.
add_executable(cpp_registration registration.cpp)
target_link_libraries(cpp_registration PRIVATE vulkite_base onnxruntime_headers vulkite_portable)
target_compile_definitions(cpp_registration PRIVATE ORT_API_MANUAL_INIT)

# A library with the name of another, in a folder of its own.
function(add_stand_in name real_name)
  add_library(${name} SHARED ${name}.cpp)
  target_link_libraries(${name} PRIVATE vulkite_base vulkite_portable ${ARGN})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${real_name} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${name})
endfunction()

add_stand_in(old_onnxruntime onnxruntime onnxruntime_headers)
add_stand_in(closed_devices vulkan)
add_stand_in(faults vulkan)
add_stand_in(shared_semaphores vulkan)
target_sources(shared_semaphores PRIVATE sharing_loader.cpp)

add_library(sharing_app STATIC sharing_app.cpp)
target_link_libraries(sharing_app PRIVATE vulkite_vulkan)
target_include_directories(sharing_app SYSTEM PRIVATE ${VMA_INCLUDE_DIR})
target_compile_definitions(sharing_app PRIVATE $<TARGET_PROPERTY:vulkite_vulkan,COMPILE_DEFINITIONS>)

add_executable(cpp_imports imports.cpp)
target_link_libraries(cpp_imports PRIVATE vulkite sharing_app vulkite_provider GTest::gtest_main)
set_target_properties(cpp_imports PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
