#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// Finds whom a group's failure follows: a node, a pair, a domain, or only a large group.
namespace burnin {

/// Ends the inquiries that are decided, and gives the other suspects their tasks.
void advanceInquiries(const Context& context, const CampaignNodes& members);

/// The size of the group, or the half of it, that is to run again.
int replaySize(const Inquiry& inquiry);

/// Those of a failed group's `suspects` that run again with `member`.
CampaignNodes replayParty(const CampaignNode& member, const CampaignNodes& suspects);

}  // namespace burnin
