#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// A wrong result that no device of its own node can bear out is the node's fault if like nodes get it right.
namespace burnin {

/// Fails such a node, or holds back its verdict while reports are due that could. Follows `nextTaskOf`.
void applyKernelProofs(const Context& context, const CampaignNodes& members);

}  // namespace burnin
