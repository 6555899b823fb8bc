target_compile_definitions(vulkite_settings INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN UNICODE)
target_compile_options(vulkite_settings INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/utf-8 /bigobj>)
set(CMAKE_SHARED_LIBRARY_PREFIX_CXX "")
set(CMAKE_IMPORT_LIBRARY_PREFIX "")
set(CMAKE_IMPORT_LIBRARY_SUFFIX .lib)

# For what we ship: it needs only the C runtime that Windows brings.
add_library(vulkite_portable INTERFACE)
if(MINGW)
  target_link_options(vulkite_portable INTERFACE
    -static LINKER:--no-insert-timestamp $<$<CONFIG:Release>:-s>)
endif()

# Microsoft's own headers: those of mingw-w64 lack DXCore and DirectML.
find_path(DIRECTX_INCLUDE_DIR directx/DirectML.h REQUIRED)
add_library(directx_headers INTERFACE)
target_include_directories(directx_headers SYSTEM INTERFACE
  ${DIRECTX_INCLUDE_DIR} ${DIRECTX_INCLUDE_DIR}/directx)
