burnin_unit_test(worker_test
  SOURCES hpl_verdict_test.cpp system_test.cpp
  LIBRARIES burnin_worker)

burnin_unit_test(worker_kinds_test
  SOURCES nccl_test.cpp pattern_log_test.cpp
  LIBRARIES burnin_worker burnin_patterns)

burnin_unit_test(worker_health_test SOURCES health_test.cpp LIBRARIES burnin_worker)

foreach(name nvml old_nvml)
  add_library(stand_in_${name} SHARED ${PROJECT_SOURCE_DIR}/tests/fixtures/stand_in_nvml.cpp)
  set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/${name})
endforeach()
target_compile_definitions(stand_in_old_nvml PRIVATE OLD_DRIVER)

file(GLOB program_tests CONFIGURE_DEPENDS *program_test.cpp)
burnin_unit_test(worker_program_test SOURCES program_fixture.cpp ${program_tests} LIBRARIES burnin_worker)
target_compile_definitions(worker_program_test PRIVATE
  WORKER_PROGRAM="$<TARGET_FILE:burnin-worker>" STAND_IN_NVML_FOLDER="$<TARGET_FILE_DIR:stand_in_nvml>"
  OLD_NVML_FOLDER="$<TARGET_FILE_DIR:stand_in_old_nvml>")
add_dependencies(worker_program_test burnin-worker stand_in_nvml stand_in_old_nvml)
