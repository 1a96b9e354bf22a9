#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// A node that crashes or hangs on its own has failed only if its peers finish the same work.
namespace burnin {

void weighCrashes(const Context& context, const CampaignNodes& members);

}  // namespace burnin
