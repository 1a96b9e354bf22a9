# The tests use the kernels' inline functions, which must be compiled alike everywhere.
add_compile_options(-ffp-contract=off)

burnin_unit_test(sdc_test SOURCES arithmetic_test.cpp device_comparison_test.cpp sdc_test.cpp verdict_test.cpp LIBRARIES burnin_sdc)
target_compile_definitions(sdc_test PRIVATE CPU_MODULE="$<TARGET_FILE:burnin-sdc-cpu>")
add_dependencies(sdc_test burnin_sdc_modules)

if(BURNIN_CUDA)
  set(stand_in ${PROJECT_SOURCE_DIR}/tests/fixtures/cuda)
  set(backend ${PROJECT_SOURCE_DIR}/workload-images/worker/sdc/cuda)
  add_library(cuda_on_cpus OBJECT ${backend}/backend.cpp ${backend}/products.cpp ${stand_in}/cublas_lt.cpp
              ${stand_in}/kernels.cpp ${stand_in}/runtime.cpp ${stand_in}/threads.cpp)
  target_include_directories(cuda_on_cpus PRIVATE ${stand_in})
  target_include_directories(cuda_on_cpus SYSTEM PUBLIC ${CUDA_HEADERS} ${CUBLAS_HEADERS})
  target_link_libraries(cuda_on_cpus PRIVATE fmt::fmt-header-only)
  burnin_unit_test(cuda_test SOURCES cuda_test.cpp LIBRARIES cuda_on_cpus burnin_sdc)
endif()
