#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// For a member that is under no inquiry, and has a node.
NextTask nextTaskOf(const Context& context, const CampaignNode& member);

}  // namespace burnin
