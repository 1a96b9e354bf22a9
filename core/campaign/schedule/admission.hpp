#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// The runs that stand for all of a campaign's: for each pool and test, one of a single node and one of a
/// pair.
std::vector<CreateWorkload> sampleWorkloads(const Context& context, const std::vector<CampaignNodes>& pools);

/// What has to be asked before a campaign's first run, if its pods need more than the usual namespace grants.
std::optional<TryPods> admissionToTry(const Context& context, const CampaignNodes& members,
                                      const std::vector<CampaignNodes>& pools);

}  // namespace burnin
