#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// GPUs that have failed before.
namespace burnin {

/// Fails a member that has a GPU which gave wrong answers before, and warns of one that failed otherwise.
void recogniseDevices(const Context& context, CampaignNode& member);

/// Turns a retest's new pass into Inconclusive while the GPUs that corrupted data may still be there.
void demandReplacement(const Context& context, CampaignNode& member);

}  // namespace burnin
