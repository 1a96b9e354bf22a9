#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/schedule.hpp"

namespace burnin {

/// Never throws over the spec: its status has to say what is wrong.
Schedule readSchedule(Meta meta, const nlohmann::json& object);

/// A merge patch that replaces the whole status.
nlohmann::json statusPatch(const ScheduleStatus& status);

}  // namespace burnin
