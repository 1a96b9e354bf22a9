#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Fails each member that awaits its domain once its neighbours have shown that the fault is its own. Where
/// most of a domain is slow, hot or braked alike, the fault is the domain's.
void settleDomains(const Context& context, const CampaignNodes& members);

}  // namespace burnin
