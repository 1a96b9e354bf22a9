file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(custom|sdc)/[^/]*$")
add_library(burnin_worker STATIC bundle.cpp report.cpp tool_death.cpp ${sources})
compile_together(burnin_worker)
target_link_libraries(burnin_worker PUBLIC burnin_machine)

add_subdirectory(sdc)

add_executable(burnin-worker main.cpp)
target_link_libraries(burnin-worker PRIVATE burnin_sdc CLI11::CLI11)
target_compile_definitions(burnin-worker PRIVATE BURNIN_VERSION="${PROJECT_VERSION}")
add_dependencies(burnin-worker burnin_sdc_modules)
if(NOT BURNIN_HEADERS)
  target_sources(burnin-worker PRIVATE custom/custom.cpp)
  target_link_libraries(burnin-worker PRIVATE burnin_patterns)
  target_compile_definitions(burnin-worker PRIVATE BURNIN_CUSTOM)
endif()

# These are compiled into the programs, so images and packages must carry their notices.
foreach(package libcli11-dev libfmt-dev libre2-dev libxxhash-dev nlohmann-json3-dev rapidjson-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    configure_file(/usr/share/doc/${package}/copyright ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/licenses/${package}
                   COPYONLY)
  endif()
endforeach()
