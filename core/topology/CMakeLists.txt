add_library(burnin_topology STATIC cpu_set.cpp cut_lists.cpp fabric.cpp matrix_reader.cpp placement.cpp rank_plan.cpp topology.cpp)
compile_together(burnin_topology)
target_link_libraries(burnin_topology PUBLIC burnin_formats)
