file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(burnin_machine STATIC ${sources})
compile_together(burnin_machine)
target_link_libraries(burnin_machine PUBLIC burnin_formats burnin_topology Threads::Threads ${CMAKE_DL_LIBS})
# NVML's functions are called with our own names for its types, which UBSan takes for a mismatch.
target_compile_options(burnin_machine PUBLIC $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
