#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Acts on what single nodes' samples show. A node that is through is looked at in every decision, so that
/// the order in which its peers report decides nothing.
void reviewSingleNodes(const Context& context, const CampaignNodes& members);

/// Whether its verdict can no longer follow from its speeds.
bool isPastReview(const Context& context, const CampaignNode& member);

}  // namespace burnin
