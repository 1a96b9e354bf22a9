#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/campaign.hpp"

namespace burnin {

/// Of a test's JSON; absent if it has its kind's own.
std::optional<std::vector<Limit>> readLimits(const nlohmann::json& test);

/// Gives a profile's `tests` the limits of the `entries` that name them. Throws std::invalid_argument.
void takeLimits(nlohmann::json& tests, const nlohmann::json& entries);

/// Such as "hpl: gflopsPerNode at least 330000, within 8% of its peers; sdc: none".
std::string describeLimits(const std::vector<Step>& steps);

/// `spec` with the limits of those tests of `other` that have the same names.
CampaignSpec withLimitsOf(CampaignSpec spec, const CampaignSpec& other);

}  // namespace burnin
