find_program(GLSLANG glslang REQUIRED)
vulkite_room(kernels vulkite_graph vulkite_vulkan)
file(GLOB array_sources CONFIGURE_DEPENDS array/*.cpp language/*.cpp)
target_sources(vulkite_kernels PRIVATE ${array_sources})
target_include_directories(vulkite_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Compiles <source>.comp to <name>.spv.inc, the words of an array initialiser. The other arguments
# go to the compiler. Nothing is optimised: the driver does that once the constants are known.
function(add_shader name source)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv.inc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -g0 -x ${ARGN} --depfile ${output}.d
            -o ${output} ${CMAKE_CURRENT_SOURCE_DIR}/${source}.comp
    DEPENDS ${source}.comp
    DEPFILE ${output}.d
    VERBATIM)
  target_sources(vulkite_kernels PRIVATE ${output})
endfunction()

foreach(kernel conv_direct elementwise pad pool reduce)
  add_shader(${kernel} ${kernel})
endforeach()
foreach(kernel blend check concat extremes fold fourier gather layer_norm map_any map_integer map_real
               matmul merge scatter suppress)
  add_shader(${kernel} array/${kernel})
endforeach()
add_shader(matmul_matrix array/matmul_matrix -DHALF -DMATRIX_UNITS)
foreach(kernel gather_blocks merge_splits project_token)
  add_shader(${kernel} language/${kernel})
endforeach()
add_shader(append_cache_fp32 language/append_cache)
add_shader(append_cache_fp16 language/append_cache -DHALF)
add_shader(lane_order lane_order -DHALF -DMATRIX_UNITS)
foreach(source array/attention conv_matrix inverted_residual language/cached_attention
               language/project_prompt)
  cmake_path(GET source FILENAME kernel)
  add_shader(${kernel}_fp32 ${source})
  add_shader(${kernel}_fp16 ${source} -DHALF)
  add_shader(${kernel}_matrix ${source} -DHALF -DMATRIX_UNITS)
endforeach()
