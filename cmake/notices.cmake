# Writes to the file `notices` the licences of what is linked in, from the conda packages that are
# installed in `prefixes`.
set(linked_in fmt nlohmann_json libvulkan-headers vulkan-memory-allocator xxhash cli11
  libjpeg-turbo libpng zlib)

file(WRITE ${notices} "vulkite contains the software below.\n\n"
  # libjpeg-turbo's licence asks for these words.
  "This software is based in part on the work of the Independent JPEG Group.\n")
foreach(package IN LISTS linked_in)
  list(TRANSFORM prefixes APPEND "/conda-meta/${package}-[0-9]*.json" OUTPUT_VARIABLE patterns)
  file(GLOB record_file ${patterns})
  if(NOT record_file)
    message(FATAL_ERROR "No conda package ${package} to take a licence from; use ./dev package")
  endif()
  file(READ ${record_file} record)
  string(JSON version GET "${record}" version)
  string(JSON unpacked GET "${record}" extracted_package_dir)
  file(GLOB_RECURSE licences ${unpacked}/info/licenses/*)
  if(NOT licences)
    message(FATAL_ERROR "${unpacked} has no licence; delete .deps/tools to install it again")
  endif()
  file(APPEND ${notices} "\n======== ${package} ${version} ========\n")
  foreach(licence IN LISTS licences)
    file(READ ${licence} text)
    file(APPEND ${notices} "\n${text}")
  endforeach()
endforeach()
