find_package(LibArchive REQUIRED)
find_package(yaml-cpp REQUIRED)

function(embed variable file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# The schema and the images are the chart's own, so that there is only one of each.
embed(CRD_TEXT charts/gpu-burnin/crds/burnincampaigns.yaml)
embed(SCHEDULE_CRD_TEXT charts/gpu-burnin/crds/burninschedules.yaml)
embed(VALUES_TEXT charts/gpu-burnin/values.yaml)
embed(STYLE_TEXT cli/report/html/page.css)
configure_file(embedded.cpp.in embedded.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(burnin ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp ${sources})
target_link_libraries(burnin
  PRIVATE burnin_core burnin_kube burnin_machine burnin_workloads
    ${RE2_ARCHIVE} LibArchive::LibArchive yaml-cpp CLI11::CLI11)
compile_together(burnin report compare evidence explain)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# kubectl finds a plugin, and its completion, by these names.
foreach(link kubectl-burnin kubectl_complete-burnin)
  add_custom_command(TARGET burnin POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink burnin $<TARGET_FILE_DIR:burnin>/${link})
endforeach()
