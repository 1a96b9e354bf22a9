target_sources(burnin_core PRIVATE
  custom.cpp
  dcgm.cpp
  health.cpp
  hpl.cpp
  nccl.cpp
  sdc.cpp
  test_kind.cpp)
target_link_libraries(burnin_core PUBLIC burnin_patterns)
