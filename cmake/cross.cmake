# A toolchain file: Debian's cross compiler, and the sysroot and QEMU of `hack/setup.sh cross`.

if(CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CMAKE_SYSTEM_PROCESSOR x86_64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
else()
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_CXX_COMPILER ${CMAKE_LIBRARY_ARCHITECTURE}-g++)

file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR}/../.tools/debian unpacked)
set(CMAKE_SYSROOT ${unpacked}/sysroot)
set(CMAKE_CROSSCOMPILING_EMULATOR ${unpacked}/qemu/usr/bin/qemu-${CMAKE_SYSTEM_PROCESSOR}-static -L ${CMAKE_SYSROOT})

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# GCC notes each place where an older GCC passed arguments differently on Arm.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
