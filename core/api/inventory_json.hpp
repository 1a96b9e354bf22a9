#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/inventory.hpp"

namespace burnin {

/// As documents, results and records have it.
nlohmann::json inventoryJson(const Inventory& inventory);

/// Null is an empty one. Throws std::invalid_argument, which says what is wrong.
Inventory readInventory(const nlohmann::json& list);

}  // namespace burnin
