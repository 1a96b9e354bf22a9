# `cmake --install` and the Debian package: burnin, the worker with its modules, the chart and the manual.

# The worker looks for its modules in ../lib, so the programs live in a folder of their own and are linked to.
set(bundle lib/burnin)
set(shared share/gpu-burnin)
set(notices share/doc/gpu-burnin)

function(install_link name target)
  set(link ${CMAKE_BINARY_DIR}/links/${name})
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/links)
  file(CREATE_LINK ../${bundle}/bin/${target} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION bin)
endfunction()

function(install_completion shell folder name)
  set(script ${CMAKE_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:burnin>]] completion ${shell} OUTPUT_FILE [[${script}]]
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${script} DESTINATION share/${folder} RENAME ${name})
endfunction()

install(TARGETS burnin-worker DESTINATION ${bundle}/bin)
install_link(burnin-worker burnin-worker)
foreach(module burnin-sdc-cpu burnin-sdc-cuda)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION ${bundle}/lib)
  endif()
endforeach()
if(TARGET burnin)
  install(TARGETS burnin DESTINATION ${bundle}/bin)
  install_link(burnin burnin)
  install_link(kubectl-burnin burnin)
  install_link(kubectl_complete-burnin burnin)
  install_completion(bash bash-completion/completions burnin)
  install_completion(zsh zsh/vendor-completions _burnin)
  install_completion(fish fish/vendor_completions.d burnin.fish)
endif()

install(DIRECTORY charts/gpu-burnin/ DESTINATION ${shared}/chart)
install(DIRECTORY examples docs DESTINATION ${shared})
install(FILES README.md CONTRIBUTING.md LICENSE DESTINATION ${shared})
install(FILES LICENSE DESTINATION ${notices} RENAME copyright)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/licenses DESTINATION ${notices} OPTIONAL)
if(BURNIN_CUDA)
  # The module holds the CUDA runtime. cuBLASLt comes from the machine's own toolkit.
  install(FILES ${BURNIN_CUDA}/EULA.txt DESTINATION ${notices}/licenses RENAME cuda OPTIONAL)
  cmake_path(GET CUBLAS_LT PARENT_PATH CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "gpu-burnin maintainers" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Burn-in tests for GPU nodes")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The burnin command, the worker that runs tests on one machine,\nand the Helm chart of the Kubernetes operator.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are opened at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libopenblas0")
include(CPack)
