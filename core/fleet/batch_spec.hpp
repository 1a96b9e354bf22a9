#pragma once

#include "core/api/schedule.hpp"

namespace burnin {

/// The JSON of the spec of a schedule's campaign on `nodes`.
std::string batchSpec(const ScheduleSpec& schedule, std::string_view trigger,
                      const std::set<std::string>& nodes);

}  // namespace burnin
