find_package(yaml-cpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(burnin-fuzz ${sources})
compile_together(burnin-fuzz)
# The worker's headers and the operator's cannot be included together.
set_source_files_properties(sysfs.cpp tools.cpp PROPERTIES UNITY_GROUP worker)

# burnin is no library, and all of it would double the build.
set(cli ${PROJECT_SOURCE_DIR}/cli)
file(GLOB readers CONFIGURE_DEPENDS
  ${cli}/cluster/secrets.cpp ${cli}/cluster/stored.cpp ${cli}/input/*.cpp ${cli}/local/joint_verdicts.cpp
  ${cli}/local/local_campaign.cpp ${cli}/local/saved_run.cpp ${cli}/output/console.cpp)
target_sources(burnin-fuzz PRIVATE ${readers} ${PROJECT_BINARY_DIR}/cli/embedded.cpp)
target_link_libraries(burnin-fuzz
  PRIVATE burnin_kube burnin_worker burnin_workloads yaml-cpp -fsanitize=fuzzer)
