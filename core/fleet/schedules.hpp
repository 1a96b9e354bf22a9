#pragma once

#include "core/fleet/view.hpp"

namespace burnin {

/// Starts the campaigns that each BurnInSchedule is due for, deletes its old ones, and keeps its status.
void runSchedules(const FleetView& view, Actions& actions);

}  // namespace burnin
