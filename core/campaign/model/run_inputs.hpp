#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// What a worker is told about one run.
namespace burnin {

/// The same for all of a campaign's nodes that have had as many `passes`, so that they can be compared.
uint64_t seedOf(const Context& context, int step, int passes);

/// The fault that a drill injects into this member's run of `step`; usually none.
std::string drilledFault(const Context& context, const CampaignNode& member, int step);

RunInputs inputsOf(const Context& context, const CampaignNode& member, int step);

}  // namespace burnin
