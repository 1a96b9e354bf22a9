#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// Like nodes and like groups get the same work, so their fingerprints must agree.
namespace burnin {

/// Records each comparison that is decided, and the verdicts and inquiries that follow.
/// It counts only stored fingerprints, so any of its writes may be lost and made again.
void compareNodes(const Context& context, const CampaignNodes& members);

}  // namespace burnin
