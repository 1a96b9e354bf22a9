#pragma once

#include "core/campaign/schedule/dispatch.hpp"
#include "core/campaign/schedule/pool.hpp"

namespace burnin {

/// Nodes that we hold go first, so that their room comes free soon.
enum class Among { Held, All };

/// Draws the groups of a pool's members whose task is one.
void drawGroups(const Context& context, const CampaignNodes& pool, Cohorts& cohorts, Dispatch& dispatch,
                Among among);

}  // namespace burnin
