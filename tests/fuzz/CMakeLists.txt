find_package(yaml-cpp REQUIRED)

set(cli ${PROJECT_SOURCE_DIR}/cli)
add_executable(burnin-fuzz fuzz.cpp ${cli}/input/yaml.cpp ${cli}/output/console.cpp)
target_link_libraries(burnin-fuzz
  PRIVATE burnin_kube burnin_patterns burnin_topology yaml-cpp -fsanitize=fuzzer)
