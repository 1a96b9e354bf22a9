#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/schedule.hpp"

namespace burnin {

/// Never throws over the spec: its status has to say what is wrong.
Schedule readSchedule(Meta meta, const nlohmann::json& object);

}  // namespace burnin
