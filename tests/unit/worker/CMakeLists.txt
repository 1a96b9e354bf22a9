burnin_unit_test(worker_test
  SOURCES hpl_verdict_test.cpp system_test.cpp transcript_test.cpp
  LIBRARIES burnin_worker)

burnin_unit_test(worker_kinds_test
  SOURCES nccl_test.cpp pattern_log_test.cpp
  LIBRARIES burnin_worker burnin_patterns)

burnin_unit_test(worker_health_test
  SOURCES health_host_test.cpp health_test.cpp host_test.cpp inventory_test.cpp
  LIBRARIES burnin_worker)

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

find_path(NVML_HEADERS nvml.h NO_DEFAULT_PATH PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include
          PATHS ${PROJECT_SOURCE_DIR}/.tools/conda/nvml ${BURNIN_CUDA})
if(NVML_HEADERS)
  add_library(nvml_abi_check OBJECT nvml_abi_check.cpp)
  target_include_directories(nvml_abi_check SYSTEM PRIVATE ${NVML_HEADERS})
  file(STRINGS ${NVML_HEADERS}/nvml.h unrepairable REGEX UnrepairableMemoryFlag_v1 LIMIT_COUNT 1)
  if(unrepairable)
    target_compile_definitions(nvml_abi_check PRIVATE NVML_HAS_UNREPAIRABLE_MEMORY)
  endif()
else()
  message(WARNING "No nvml.h, so our declarations of NVML are not checked; `hack/setup.sh cuda` installs it")
endif()
