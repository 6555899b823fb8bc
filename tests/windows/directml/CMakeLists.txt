# Programs that tests/windows/test_directml*.py run, and doubles of what Wine lacks.
add_library(directml_test_settings INTERFACE)
target_link_libraries(directml_test_settings INTERFACE
  vulkite_settings directx_headers vulkite_portable)
target_compile_options(directml_test_settings INTERFACE -O0)

add_executable(directml_checks checks.cpp checks_of_app_objects.cpp checks_of_runs.cpp
  checks_with_doubles.cpp)
target_link_libraries(directml_checks PRIVATE directml_test_settings vulkite)

add_library(by_name SHARED by_name.cpp)
target_link_libraries(by_name PRIVATE directml_test_settings)
add_executable(by_name_program by_name_program.cpp)
target_link_libraries(by_name_program PRIVATE by_name directml_test_settings)

# The tests give each its real name.
add_library(closed_devices SHARED ../../cpp/closed_devices.cpp)
target_link_libraries(closed_devices PRIVATE shared_objects)
add_library(directml_decoy SHARED directml_decoy.cpp)
add_library(dxcore_double SHARED dxcore_double.cpp)
add_library(d3d12_double_objects OBJECT device_double.cpp factory_double.cpp)
set_target_properties(d3d12_double_objects PROPERTIES UNITY_BUILD OFF)
foreach(target directml_decoy dxcore_double d3d12_double_objects)
  target_link_libraries(${target} PRIVATE directml_test_settings)
endforeach()

# One source serves as the system's d3d12.dll and as an Agility SDK's D3D12Core.dll.
foreach(version 606 613 614)
  add_library(d3d12_double_${version} SHARED d3d12_double.def sdk_version.cpp)
  target_compile_definitions(d3d12_double_${version} PRIVATE SDK_VERSION=${version})
  target_link_libraries(d3d12_double_${version} PRIVATE d3d12_double_objects directml_test_settings)
endforeach()
