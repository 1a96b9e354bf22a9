#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/record.hpp"
#include "core/campaign/model/fleet_changes.hpp"

namespace burnin {

/// Leaves out the history, the devices, the figures and the evidence.
NodeRecord readRecord(Meta meta, const nlohmann::json& object);

/// The whole BurnInNode after `update`. `stored` is null if it is new; `result` is the BurnInResult of an
/// entry that has one.
nlohmann::json updatedRecord(const nlohmann::json& stored, const UpdateRecord& update,
                             const nlohmann::json& result);

}  // namespace burnin
