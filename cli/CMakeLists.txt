find_package(simdjson REQUIRED)
find_package(yaml-cpp REQUIRED)

# Files are checked against the chart's own schema, so that there is only one.
set(CRD_FILE ${PROJECT_SOURCE_DIR}/charts/gpu-burnin/crds/burnincampaigns.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CRD_FILE})
file(READ ${CRD_FILE} CRD_TEXT)
configure_file(input/campaign_crd.cpp.in campaign_crd.cpp @ONLY)

add_executable(burnin
  ${CMAKE_CURRENT_BINARY_DIR}/campaign_crd.cpp
  cpus/cpus.cpp
  hpl_dat/hpl_dat.cpp
  input/campaign_file.cpp
  input/cel.cpp
  input/cel_syntax.cpp
  input/pattern.cpp
  input/schema.cpp
  input/source.cpp
  input/yaml.cpp
  main.cpp
  output/console.cpp
  output/table.cpp
  plan/arithmetic.cpp
  plan/example_fleet.cpp
  plan/forecast.cpp
  plan/plan.cpp
  plan/real_fleet.cpp
  plan/report_json.cpp
  plan/report_text.cpp
  plan/simulation.cpp
  plan/survey.cpp
  run/device_tables.cpp
  run/driver.cpp
  run/local_campaign.cpp
  run/outcome_json.cpp
  run/outcome_text.cpp
  run/progress.cpp
  run/run.cpp
  run/worker_run.cpp
  topo/report_json.cpp
  topo/report_text.cpp
  topo/topo.cpp
  verify/logs.cpp
  verify/verification_json.cpp
  verify/verification_text.cpp
  verify/verify.cpp)
target_link_libraries(burnin
  PRIVATE burnin_core burnin_kube burnin_topology burnin_worker simdjson::simdjson yaml-cpp CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS BURNIN_VERSION="${PROJECT_VERSION}")
add_custom_command(TARGET burnin POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink burnin $<TARGET_FILE_DIR:burnin>/kubectl-burnin)
