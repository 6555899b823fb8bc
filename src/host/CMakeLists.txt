# Static, so that the library needs no decoder from the machine and shares none with the app.
find_library(JPEG_ARCHIVE libjpeg.a REQUIRED)
find_library(PNG_ARCHIVE libpng16.a REQUIRED)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)
find_path(JPEG_INCLUDE_DIR jpeglib.h REQUIRED)
find_path(PNG_INCLUDE_DIR png.h REQUIRED)
add_library(image_decoders INTERFACE)
target_include_directories(image_decoders SYSTEM INTERFACE ${JPEG_INCLUDE_DIR} ${PNG_INCLUDE_DIR})
target_link_libraries(image_decoders INTERFACE ${JPEG_ARCHIVE} ${PNG_ARCHIVE} ${ZLIB_ARCHIVE})

vulkite_room(host vulkite_provider onnxruntime_headers image_decoders nlohmann_json::nlohmann_json)
target_include_directories(vulkite_host PUBLIC ${PROJECT_SOURCE_DIR}/include)

# For what we ship: it needs only the C runtime, and names no folder of the build machine.
add_library(vulkite_portable INTERFACE)
target_link_options(vulkite_portable INTERFACE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed,--exclude-libs,libstdc++.a
  $<$<CONFIG:Release>:LINKER:--strip-debug>)  # libstdc++.a brings 10 MB of it
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # conda's GCC adds its own folder as an RPATH through its specs file. The built-in specs do not.
  set(specs ${CMAKE_CURRENT_BINARY_DIR}/built_in.specs)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -dumpspecs OUTPUT_FILE ${specs}
    COMMAND_ERROR_IS_FATAL ANY)
  target_link_options(vulkite_portable INTERFACE -specs=${specs})
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(vulkite SHARED $<TARGET_OBJECTS:vulkite_host>)
target_include_directories(vulkite INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(vulkite PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,vulkite_provider> image_decoders vulkite_portable)
# Never unloaded, so that registering again finds the Vulkan instance that is already there.
target_link_options(vulkite PRIVATE LINKER:--version-script=${exports},--no-undefined,-z,nodelete)
set_target_properties(vulkite PROPERTIES
  LINKER_LANGUAGE CXX LINK_DEPENDS ${exports} SKIP_BUILD_RPATH ON)
