add_library(burnin_formats STATIC
  cause.cpp
  cp_bench_log.cpp
  cp_bench_verdict.cpp
  dcgm_errors.cpp
  dcgm_json.cpp
  dcgm_log.cpp
  dcgm_report.cpp
  dcgm_table.cpp
  fp64_speed.cpp
  host_events.cpp
  host_tool_logs.cpp
  hostfile.cpp
  hpl_dat.cpp
  hpl_log.cpp
  hpl_sizing.cpp
  hpl_summary.cpp
  json_in_log.cpp
  kernel_log.cpp
  lines.cpp
  nccl_json.cpp
  nccl_log.cpp
  nccl_network.cpp
  perftest_log.cpp
  secrets.cpp
  training_reference.cpp
  xid.cpp)
compile_together(burnin_formats)
target_link_libraries(burnin_formats PUBLIC burnin_document)

# RE2 is no header, so the build that needs only headers goes without users' patterns.
if(NOT BURNIN_HEADERS)
  find_library(RE2_ARCHIVE libre2.a REQUIRED DOC "RE2, from the package libre2-dev")
  add_library(burnin_patterns STATIC credentials.cpp pattern_log.cpp regex.cpp)
  compile_together(burnin_patterns)
  target_link_libraries(burnin_patterns PUBLIC burnin_formats PRIVATE ${RE2_ARCHIVE} Threads::Threads)
endif()
