add_executable(burnin-bench detection.cpp load.cpp main.cpp rivals.cpp)
target_link_libraries(burnin-bench PRIVATE burnin_sdc CLI11::CLI11)
add_dependencies(burnin-bench burnin_sdc_modules)
