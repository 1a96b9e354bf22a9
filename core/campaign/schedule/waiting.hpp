#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Stores that a member waits at its obstacle, and gives it a verdict once it has waited too long.
void waitAtObstacle(const Context& context, CampaignNode& member);

/// Says in the result of a member that rests what it waits for.
void noteRest(const Context& context, CampaignNode& member);

}  // namespace burnin
