#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/campaign.hpp"

namespace burnin {

/// Applies defaults. The CRD's schema has done the validation; what still cannot be read throws.
CampaignSpec readCampaignSpec(const nlohmann::json& spec);

/// Never throws over the spec, so that such a campaign can still be ended and deleted.
Campaign readCampaign(Meta meta, const nlohmann::json& object);

/// A merge patch that replaces the whole status.
nlohmann::json statusPatch(const CampaignStatus& status);

}  // namespace burnin
