add_library(burnin_formats STATIC hostfile.cpp hpl_dat.cpp hpl_log.cpp hpl_sizing.cpp lines.cpp xid.cpp)
target_link_libraries(burnin_formats PUBLIC burnin_document)
