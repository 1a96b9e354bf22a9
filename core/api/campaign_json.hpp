#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/campaign.hpp"

namespace burnin {

CampaignStatus readCampaignStatus(const nlohmann::json& status);

/// A merge patch that replaces the whole status.
nlohmann::json statusPatch(const CampaignStatus& status);

}  // namespace burnin
