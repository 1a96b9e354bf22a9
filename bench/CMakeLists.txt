add_executable(burnin-bench detection.cpp fastest.cpp main.cpp power.cpp rivals.cpp throughput.cpp)
compile_together(burnin-bench)
target_link_libraries(burnin-bench PRIVATE burnin_sdc CLI11::CLI11)
add_dependencies(burnin-bench burnin_sdc_modules)
