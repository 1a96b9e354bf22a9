option(BURNIN_UNITY "Compile a target's files together" ON)

# compile_together(TARGET [FOLDER...])
# Small files spend most of their time on the same headers and templates. So a target's files are compiled as one,
# which means that their private names must differ. Those of the folders are a second one, for a second core.
function(compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BURNIN_UNITY} UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP main)
  foreach(folder ${ARGN})
    file(GLOB_RECURSE apart ${folder}/*.cpp)
    set_source_files_properties(${apart} PROPERTIES UNITY_GROUP ${ARGV1})
  endforeach()
endfunction()
