#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/campaign.hpp"

namespace burnin {

/// Applies defaults. The CRD's schema has done the validation; what still cannot be read throws.
/// `expandedProfile` stands in for today's meaning of the spec's profile.
CampaignSpec readCampaignSpec(const nlohmann::json& spec, std::string expandedProfile = {});

/// A count, or a percentage as text. Null is all.
NodeCap readNodeCap(const nlohmann::json& value);

/// Never throws over the spec, so that such a campaign can still be ended and deleted.
Campaign readCampaign(Meta meta, const nlohmann::json& object);

}  // namespace burnin
