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
    api/result_status_json.cpp
    api/spec_json.cpp
    api/time.cpp
    campaign/actions.cpp
    campaign/advance.cpp
    campaign/agreement.cpp
    campaign/assessment.cpp
    campaign/budget.cpp
    campaign/campaign_status.cpp
    campaign/course.cpp
    campaign/decide.cpp
    campaign/dispatch.cpp
    campaign/domains.cpp
    campaign/election.cpp
    campaign/errands.cpp
    campaign/grouping.cpp
    campaign/guard.cpp
    campaign/index.cpp
    campaign/inquiry.cpp
    campaign/limits.cpp
    campaign/logs.cpp
    campaign/matchmaker.cpp
    campaign/member.cpp
    campaign/node_marks.cpp
    campaign/observed.cpp
    campaign/obstacles.cpp
    campaign/outages.cpp
    campaign/pace.cpp
    campaign/pairing.cpp
    campaign/peers.cpp
    campaign/pool.cpp
    campaign/recording.cpp
    campaign/refusal.cpp
    campaign/review.cpp
    campaign/room.cpp
    campaign/runs.cpp
    campaign/scheduling.cpp
    campaign/selection.cpp
    campaign/shared_findings.cpp
    campaign/sweep.cpp
    campaign/trials.cpp
    campaign/unfinished.cpp
    campaign/verdicts.cpp
    campaign/waiting.cpp
    campaign/writes.cpp
    simulation/cluster.cpp)
  target_link_libraries(burnin_core PUBLIC burnin_document fmt::fmt)
  # Only the worker needs fmt compiled into every file, which doubles the time that a file takes.
  target_compile_options(burnin_core PUBLIC -UFMT_HEADER_ONLY)
  add_subdirectory(kinds)
endif()
