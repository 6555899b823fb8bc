find_package(CLI11 CONFIG REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_path(EXIF_INCLUDE_DIR libexif/exif-data.h REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)

# Of the other folders it uses only base's helpers: all the work goes through the public API.
vulkite_room(cli vulkite vulkite_base nlohmann_json::nlohmann_json JPEG::JPEG PNG::PNG
  ${EXIF_LIBRARY})
target_include_directories(vulkite_cli SYSTEM PRIVATE ${EXIF_INCLUDE_DIR})

add_executable(vulkite_command main/main.cpp)
target_link_libraries(vulkite_command PRIVATE vulkite_cli CLI11::CLI11 vulkite_portable)
set_target_properties(vulkite_command PROPERTIES
  OUTPUT_NAME vulkite BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/images")
# A RUNPATH, unlike an RPATH, does not reach what the GPU's driver loads.
target_link_options(vulkite_command PRIVATE LINKER:--enable-new-dtags)

# With these in lib/images/, bin/ and lib/ can be copied to another machine.
foreach(library ${JPEG_LIBRARY_RELEASE} ${PNG_LIBRARY_RELEASE} ${ZLIB_LIBRARY_RELEASE}
    ${EXIF_LIBRARY})
  file(REAL_PATH ${library} file)
  string(REGEX MATCH "[^/]+\\.so\\.[0-9]+" soname ${file})
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/images/${soname} COPYONLY)
endforeach()
