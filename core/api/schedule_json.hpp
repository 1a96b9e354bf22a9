#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/schedule.hpp"

namespace burnin {

ScheduleStatus readScheduleStatus(const nlohmann::json& status);

/// A merge patch that replaces the whole status.
nlohmann::json statusPatch(const ScheduleStatus& status);

}  // namespace burnin
