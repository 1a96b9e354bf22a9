#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Why a campaign cannot run as it is written.
std::optional<Cause> whyRefused(const Context& context, const CampaignNodes& members,
                                const std::vector<CampaignNodes>& pools);

}  // namespace burnin
