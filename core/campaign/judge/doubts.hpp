#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// For a member that has just become Inconclusive. If like nodes do not have its trouble, it no longer stands
/// as Passed. If it has hung or crashed in campaign after campaign while they passed, it fails.
void weighDoubt(const Context& context, const CampaignNodes& members, CampaignNode& member);

}  // namespace burnin
