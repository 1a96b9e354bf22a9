cmake_minimum_required(VERSION 3.25)
project(gpu-burnin VERSION 0.1.0 LANGUAGES CXX)

option(BURNIN_OPERATOR "Build the operator and burnin as well as the worker" ON)
option(BURNIN_TESTS "Build the unit tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

# -O1 compiles far faster, and the hot loops are in libraries.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()
# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)

add_subdirectory(core)
add_subdirectory(workload-images/worker)
if(BURNIN_OPERATOR)
  add_subdirectory(operator)
  add_subdirectory(cli)
endif()
if(BURNIN_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
