#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Holds each group's latest run against its limits and like groups, once enough of those have reported.
void reviewGroups(const Context& context, const CampaignNodes& members);

}  // namespace burnin
