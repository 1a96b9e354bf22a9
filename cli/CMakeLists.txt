find_package(simdjson REQUIRED)
find_package(yaml-cpp REQUIRED)

# Files are checked against the chart's own schema, so that there is only one.
set(CRD_FILE ${PROJECT_SOURCE_DIR}/charts/gpu-burnin/crds/burnincampaigns.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CRD_FILE})
file(READ ${CRD_FILE} CRD_TEXT)
configure_file(input/campaign_crd.cpp.in campaign_crd.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(burnin ${CMAKE_CURRENT_BINARY_DIR}/campaign_crd.cpp ${sources})
target_link_libraries(burnin
  PRIVATE burnin_core burnin_kube burnin_topology burnin_worker simdjson::simdjson yaml-cpp CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS BURNIN_VERSION="${PROJECT_VERSION}")
add_custom_command(TARGET burnin POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink burnin $<TARGET_FILE_DIR:burnin>/kubectl-burnin)
