#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/pod_asks.hpp"

namespace burnin {

/// Both are null where they are absent.
PodAsks readPodAsks(const nlohmann::json& ofCampaign, const nlohmann::json& ofTest);

}  // namespace burnin
