# The toolchain file of the cross build for Windows.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
cmake_path(SET mingw NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../.deps/mingw/bin/x86_64-w64-mingw32)
set(CMAKE_C_COMPILER ${mingw}-gcc)
set(CMAKE_CXX_COMPILER ${mingw}-g++)
set(CMAKE_RC_COMPILER ${mingw}-windres)
set(CMAKE_LINKER_TYPE LLD)
