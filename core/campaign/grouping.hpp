#pragma once

#include "core/campaign/dispatch.hpp"
#include "core/campaign/pool.hpp"

namespace burnin {

/// Nodes that we hold go first, so that their room comes free soon.
enum class Among { Held, All };

/// Draws the groups of a pool's members whose errand is one.
void drawGroups(const Context& context, const Members& pool, Cohorts& cohorts, Dispatch& dispatch,
                Among among);

}  // namespace burnin
