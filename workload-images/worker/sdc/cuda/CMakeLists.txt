# CMake 3.25.1 can neither compile CUDA as C++20 nor find a toolkit of version 12.9.
file(GLOB targets ${BURNIN_CUDA}/targets/*-linux)
set(toolkit PATHS ${BURNIN_CUDA_CROSS} ${targets} ${BURNIN_CUDA} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_path(CUDA_HEADERS cuda_runtime_api.h ${toolkit} PATH_SUFFIXES include)
find_library(CUDA_RUNTIME cudart_static ${toolkit} PATH_SUFFIXES lib lib64)
# Python's packages have the library only under its versioned name.
set(cublas HINTS ${BURNIN_CUBLAS} ${toolkit})
find_path(CUBLAS_HEADERS cublasLt.h ${cublas} PATH_SUFFIXES include)
find_library(CUBLAS_LT NAMES cublasLt libcublasLt.so.13 libcublasLt.so.12 NAMES_PER_DIR ${cublas} PATH_SUFFIXES lib lib64)

file(REAL_PATH ${CUBLAS_LT} library)
string(REGEX MATCH "libcublasLt\\.so\\.[0-9]+" soname ${library})
if(NOT soname STREQUAL libcublasLt.so.12)
  # CUDA 13 has dropped Volta.
  list(REMOVE_ITEM BURNIN_CUDA_ARCHITECTURES 70)
endif()

set(gencode)
foreach(architecture ${BURNIN_CUDA_ARCHITECTURES})
  list(APPEND gencode -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
# A newer GPU's driver compiles this.
list(GET BURNIN_CUDA_ARCHITECTURES 0 oldest)
list(APPEND gencode -gencode=arch=compute_${oldest},code=compute_${oldest})

if(BURNIN_WERROR)
  set(strictness -Werror=all-warnings)
endif()

if(CMAKE_CROSSCOMPILING)
  # CUDA's headers are the same for every target, so those of this machine serve.
  cmake_path(GET CUDA_HEADERS PARENT_PATH target)
  cmake_path(GET target FILENAME target)
  set(cross --target-directory ${target})
endif()

add_custom_command(OUTPUT kernels.o
  COMMAND ${BURNIN_CUDA}/bin/nvcc -ccbin ${CMAKE_CXX_COMPILER} ${cross} -std=c++20 -O3 -fmad=false ${gencode}
          -Wno-deprecated-gpu-targets -Xcompiler=-fPIC,-Wall,-Wextra ${strictness}
          -I${PROJECT_SOURCE_DIR} -MD -MF kernels.d -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu
          -o ${CMAKE_CURRENT_BINARY_DIR}/kernels.o
  DEPENDS kernels.cu
  DEPFILE kernels.d
  VERBATIM)

add_library(burnin-sdc-cuda MODULE backend.cpp products.cpp kernels.o)
target_include_directories(burnin-sdc-cuda SYSTEM PRIVATE ${CUDA_HEADERS} ${CUBLAS_HEADERS})
target_link_libraries(burnin-sdc-cuda
  PRIVATE ${CUDA_RUNTIME} ${CUBLAS_LT} fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS} rt)
target_link_options(burnin-sdc-cuda PRIVATE -Wl,--no-undefined)
add_dependencies(burnin_sdc_modules burnin-sdc-cuda)

# For the image, whose build sees only our own tree.
add_custom_target(burnin-cuda-files
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_BINARY_DIR}/cuda/licenses
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${library} ${CMAKE_BINARY_DIR}/cuda/${soname}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${BURNIN_CUDA}/EULA.txt ${CMAKE_BINARY_DIR}/cuda/licenses/cuda)
