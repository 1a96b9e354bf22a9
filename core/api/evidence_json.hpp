#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/result.hpp"

namespace burnin {

/// Adds findings, devices and measurements to `patch`: those of the `stored` status and the new ones.
/// What would take the object past 100 kB is left out and counted.
void addEvidence(nlohmann::json& patch, const ResultStatus& status, const nlohmann::json& stored);

}  // namespace burnin
