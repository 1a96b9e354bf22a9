#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Holds each node's inventory against like nodes', its own past and spec.nodes.expect, anew as more report.
/// Returns the members whose verdict has to wait for that.
CampaignNodes compareInventories(const Context& context, const CampaignNodes& members);

}  // namespace burnin
