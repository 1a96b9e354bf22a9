#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/result.hpp"

namespace burnin {

Result readResult(Meta meta, const nlohmann::json& object);

/// A new BurnInResult, owned by its campaign.
nlohmann::json resultManifest(const ResultSpec& spec);

/// A merge patch that replaces the whole status.
nlohmann::json statusPatch(const ResultStatus& status);

/// The entry of `metadata.ownerReferences` that makes a campaign the owner.
nlohmann::json ownedByCampaign(const std::string& name, const std::string& uid);

}  // namespace burnin
