#pragma once

#include "core/campaign/room.hpp"

namespace burnin {

/// Marks the members that the campaign needs reserved, begins the runs that can begin, and ends the wait of
/// members that have waited too long. Each member has its errand.
void schedule(const Context& context, const Members& members, const std::vector<Members>& pools, Room room);

}  // namespace burnin
