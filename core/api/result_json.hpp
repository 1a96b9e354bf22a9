#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/result.hpp"

namespace burnin {

/// Leaves out the findings, the devices and their measurements.
Result readResult(Meta meta, const nlohmann::json& object);

ResultStatus readResultStatus(const nlohmann::json& status);

/// A new BurnInResult, owned by its campaign.
nlohmann::json resultManifest(const ResultSpec& spec);

/// A merge patch that replaces the status. New evidence joins that of the `stored` status, which is not
/// looked at if there is none.
nlohmann::json statusPatch(const ResultStatus& status, const nlohmann::json& stored);

/// The entry of `metadata.ownerReferences` that makes a campaign the owner.
nlohmann::json ownedByCampaign(const std::string& name, const std::string& uid);

}  // namespace burnin
