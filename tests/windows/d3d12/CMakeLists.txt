# A d3d12.dll on which DirectML runs under Wine: vkd3d, from the source of a newer Wine. Wine's own
# cannot translate DXIL. vkd3d is under the LGPL, and this is for tests only.
cmake_minimum_required(VERSION 4.4)
project(d3d12 LANGUAGES C)

find_package(BISON REQUIRED)
find_package(FLEX REQUIRED)
find_program(WIDL x86_64-w64-mingw32-widl REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan.h REQUIRED)
set(vkd3d ${WINE_SOURCE}/libs/vkd3d)
set(made ${PROJECT_BINARY_DIR}/made)

file(COPY ${WINE_SOURCE}/include/wine/list.h ${WINE_SOURCE}/include/wine/rbtree.h
  DESTINATION ${made}/wine)
# Debian's source leaves this one out.
file(CONFIGURE OUTPUT ${made}/wine/vulkan.h
  CONTENT "#define VK_USE_PLATFORM_WIN32_KHR\n#include <vulkan/vulkan.h>\n")

foreach(name d3d12 d3d12sdklayers d3d12shader d3dcommon dxgiformat)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${WIDL} --nostdinc -I${WINE_SOURCE}/include
    -h -o ${made}/${name}.h ${WINE_SOURCE}/include/${name}.idl)
  # vkd3d calls anonymous unions by name, and mingw-w64 gives names only to the DUMMY ones.
  file(READ ${made}/${name}.h header)
  string(REGEX REPLACE "__C89_NAMELESS(UNION|STRUCT)NAME" "DUMMY\\1NAME" header "${header}")
  file(WRITE ${made}/${name}.h "${header}")
endforeach()

# DirectML stops if the list of meta commands is an error, and goes on if it is empty.
file(READ ${vkd3d}/libs/vkd3d/device.c device)
string(REGEX REPLACE "(num_meta_commands, command_desc\\);[ \n]*)return E_NOTIMPL;"
  "\\1*num_meta_commands = 0; return S_OK;" edited "${device}")
if(edited STREQUAL device)
  message(FATAL_ERROR "vkd3d's EnumerateMetaCommands has changed")
endif()
file(WRITE ${made}/device.c "${edited}")

file(GLOB sources ${vkd3d}/libs/*/*.c)
list(REMOVE_ITEM sources ${vkd3d}/libs/vkd3d/device.c)
add_library(d3d12 SHARED exports.c exports.def ${made}/device.c ${sources})
foreach(language hlsl preproc)
  set(grammar ${vkd3d}/libs/vkd3d-shader/${language})
  bison_target(${language} ${grammar}.y ${made}/${language}.tab.c)
  flex_target(${language} ${grammar}.l ${made}/${language}.yy.c)
  target_sources(d3d12 PRIVATE ${BISON_${language}_OUTPUTS} ${FLEX_${language}_OUTPUTS})
  add_flex_bison_dependency(${language} ${language})
endforeach()

target_include_directories(d3d12 PRIVATE ${made} ${vkd3d} ${vkd3d}/include ${vkd3d}/include/private
  ${vkd3d}/libs/vkd3d ${vkd3d}/libs/vkd3d-shader ${VULKAN_INCLUDE_DIR})
target_compile_definitions(d3d12 PRIVATE
  LIBVKD3D_SOURCE LIBVKD3D_SHADER_SOURCE NONAMELESSUNION VKD3D_SHADER_UNSUPPORTED_DXIL)
target_compile_options(d3d12 PRIVATE -O1 -w -std=gnu17)
target_link_options(d3d12 PRIVATE -static -s)
target_link_libraries(d3d12 PRIVATE dxgi)
set_target_properties(d3d12 PROPERTIES PREFIX "")
