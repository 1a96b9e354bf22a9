#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// A campaign's limits can change after its start. The status notes that first, and its results follow.
namespace burnin {

/// The status that notes a change and opens a finished campaign again; none if the limits are as they were.
std::optional<CampaignStatus> statusAfterLimitChange(const Campaign& campaign, Time now);

/// Whether the results have yet to be judged by the new limits.
bool hasPendingLimits(const CampaignStatus& status);

/// In a finished campaign: sends a changed verdict on its way to the node, unless later tests speak for that.
void forwardRevision(const Context& context, CampaignNode& member);

/// Whether a failure that the member's result no longer has is still on its node or in its record.
bool awaitsRetraction(const Context& context, const CampaignNode& member);

}  // namespace burnin
