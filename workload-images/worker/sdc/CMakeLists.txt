# Time spent making and checking data is time without load. Contracting a * b + c would change the bits.
add_compile_options(-O2 -ffp-contract=off)

file(GLOB sources CONFIGURE_DEPENDS *.cpp checks/*.cpp kernels/*.cpp model/*.cpp)
add_library(burnin_sdc STATIC ${sources})
compile_together(burnin_sdc)
target_link_libraries(burnin_sdc PUBLIC burnin_worker)

# Depended on by whatever loads the modules.
add_custom_target(burnin_sdc_modules)

find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas openblas-pthread)
if(CBLAS_INCLUDE_DIR)
  add_library(burnin-sdc-cpu MODULE cpu/backend.cpp kernels/on_host.cpp)
  target_compile_options(burnin-sdc-cpu PRIVATE -O3)
  target_include_directories(burnin-sdc-cpu SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
  target_link_libraries(burnin-sdc-cpu PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(burnin_sdc_modules burnin-sdc-cpu)
else()
  message(STATUS "No cblas.h: burnin-worker is built without its CPU back end")
endif()

if(BURNIN_CUDA)
  add_subdirectory(cuda)
endif()
