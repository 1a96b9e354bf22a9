add_library(burnin_fleet STATIC baselines.cpp campaign.cpp measured.cpp replays.cpp score.cpp tables.cpp world.cpp worlds.cpp)
compile_together(burnin_fleet)
target_link_libraries(burnin_fleet PUBLIC burnin_core)

if(BURNIN_BENCH)
  add_executable(burnin-fleets main.cpp)
  target_link_libraries(burnin-fleets PRIVATE burnin_fleet CLI11::CLI11 Threads::Threads)
endif()
