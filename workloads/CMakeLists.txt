file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(burnin_workloads STATIC ${sources})
compile_together(burnin_workloads)
target_link_libraries(burnin_workloads PUBLIC burnin_core PRIVATE OpenSSL::SSL)
# Every run passes through it.
target_compile_options(burnin_workloads PRIVATE -O2)
