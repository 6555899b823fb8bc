# Static, so that the library needs no decoder from the machine and shares none with the app.
find_library(JPEG_ARCHIVE NAMES jpeg-static.lib libjpeg.a REQUIRED)
find_library(PNG_ARCHIVE NAMES libpng16_static.lib libpng16.a REQUIRED)
find_library(ZLIB_ARCHIVE NAMES zlibstatic.lib libz.a REQUIRED)
find_path(JPEG_INCLUDE_DIR jpeglib.h REQUIRED)
find_path(PNG_INCLUDE_DIR png.h REQUIRED)
add_library(image_decoders INTERFACE)
target_link_libraries(image_decoders INTERFACE ${JPEG_ARCHIVE} ${PNG_ARCHIVE} ${ZLIB_ARCHIVE})

vulkite_room(host vulkite_provider onnxruntime_headers image_decoders nlohmann_json::nlohmann_json)
target_include_directories(vulkite_host PUBLIC ${PROJECT_SOURCE_DIR}/include)
# Before the folder of the other headers, which in a cross build has those of Linux's decoders.
target_include_directories(vulkite_host SYSTEM PRIVATE ${JPEG_INCLUDE_DIR} ${PNG_INCLUDE_DIR})
target_compile_definitions(vulkite_host PRIVATE VULKITE_BUILDING_LIBRARY)

add_library(vulkite SHARED $<TARGET_OBJECTS:vulkite_host>)
target_include_directories(vulkite INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(vulkite PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,vulkite_provider> image_decoders vulkite_portable)
set_target_properties(vulkite PROPERTIES LINKER_LANGUAGE CXX SKIP_BUILD_RPATH ON)

if(WIN32)
  add_subdirectory(directml)
  target_link_libraries(vulkite PRIVATE vulkite_directml_route)
endif()

if(LINUX)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/linux/exports.map)
  # Never unloaded, so that registering again finds the Vulkan instance that is already there.
  target_link_options(vulkite PRIVATE LINKER:--version-script=${exports},--no-undefined,-z,nodelete)
  set_target_properties(vulkite PROPERTIES LINK_DEPENDS ${exports})
elseif(MINGW)
  target_sources(vulkite_host PRIVATE windows/mingw/msvc_support.cpp)
  set_source_files_properties(windows/mingw/msvc_support.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # Two more that MSVC's code calls are here under other names. Its own runtime is not here at all.
  target_link_options(vulkite PRIVATE LINKER:-Xlink=-nodefaultlib
    LINKER:-Xlink=-alternatename:__chkstk=___chkstk_ms
    LINKER:-Xlink=-alternatename:_setjmp=__intrinsic_setjmp)
endif()
