#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// After a change of the limits: undoes what the old ones alone caused, so that the usual review judges those
/// samples again. Tells whether there was anything left to do.
bool undoOldLimits(const Context& context, const CampaignNodes& members);

/// In a finished campaign, gives a member that has lost its verdict the one that its runs so far support.
void concludeWithoutRuns(const Context& context, CampaignNode& member);

}  // namespace burnin
