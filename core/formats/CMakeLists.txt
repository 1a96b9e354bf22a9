add_library(burnin_formats STATIC
  cause.cpp
  dcgm_log.cpp
  hostfile.cpp
  hpl_dat.cpp
  hpl_log.cpp
  hpl_sizing.cpp
  hpl_summary.cpp
  kernel_log.cpp
  lines.cpp
  nccl_log.cpp
  xid.cpp)
target_link_libraries(burnin_formats PUBLIC burnin_document)
