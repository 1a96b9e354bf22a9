# What the worker links must need nothing at run time: it is copied into other people's images.
add_library(burnin_document STATIC
  api/digest.cpp api/duration.cpp api/result_document.cpp api/result_summary.cpp api/statistics.cpp
  api/text.cpp)
target_link_libraries(burnin_document PUBLIC nlohmann_json::nlohmann_json fmt::fmt-header-only)

add_subdirectory(formats)
add_subdirectory(topology)

if(BURNIN_OPERATOR)
  add_library(burnin_core STATIC
    api/campaign_json.cpp
    api/evidence_json.cpp
    api/labels.cpp
    api/measurements.cpp
    api/result.cpp
    api/result_json.cpp
    api/time.cpp
    campaign/actions.cpp
    campaign/admission.cpp
    campaign/advance.cpp
    campaign/agreement.cpp
    campaign/assessment.cpp
    campaign/campaign_status.cpp
    campaign/decide.cpp
    campaign/election.cpp
    campaign/index.cpp
    campaign/logs.cpp
    campaign/member.cpp
    campaign/node_marks.cpp
    campaign/observed.cpp
    campaign/obstacles.cpp
    campaign/runs.cpp
    campaign/scheduling.cpp
    campaign/selection.cpp
    campaign/sweep.cpp
    campaign/verdicts.cpp)
  target_link_libraries(burnin_core PUBLIC burnin_document)
  add_subdirectory(kinds)
endif()
