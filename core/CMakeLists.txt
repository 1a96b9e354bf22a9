# What the worker links must need nothing at run time: it is copied into other people's images.
file(GLOB document_sources
  api/digest.cpp api/duration.cpp api/fmt.cpp api/inventory.cpp api/reasons.cpp api/result_document.cpp
  api/result_summary.cpp api/statistics.cpp api/text.cpp)
add_library(burnin_document STATIC ${document_sources})
compile_together(burnin_document)
set_source_files_properties(api/fmt.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(burnin_document PUBLIC nlohmann_json::nlohmann_json)
target_include_directories(burnin_document
  SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

add_subdirectory(formats)
add_subdirectory(topology)

if(BURNIN_OPERATOR)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    api/*.cpp campaign/*.cpp fleet/*.cpp kinds/*.cpp simulation/*.cpp spec/*.cpp)
  list(REMOVE_ITEM sources ${document_sources})
  find_library(CCTZ cctz REQUIRED DOC "Time zones, from the package libcctz-dev")
  add_library(burnin_core STATIC ${sources})
  compile_together(burnin_core api kinds spec)
  target_link_libraries(burnin_core PUBLIC burnin_document burnin_patterns PRIVATE ${CCTZ})
endif()
