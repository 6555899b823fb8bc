target_compile_options(vulkite_settings INTERFACE -ffunction-sections -fdata-sections)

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
