#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// Reboots and drops to NotReady under our load.
namespace burnin {

/// Records each outage, and once it is known who else went down, whether it fails the node.
void followOutages(const Context& context, const CampaignNodes& members);

/// Whether the member has gone down since its run was planned.
bool wentDownInRun(const CampaignNode& member);

/// Whether it has been down for so long that its run is given up.
bool staysDown(const CampaignNode& member);

}  // namespace burnin
