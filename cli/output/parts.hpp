#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/output/table.hpp"
#include "core/api/inventory.hpp"

/// A machine's inventory, as every command shows it.
namespace burnin::cli {

/// With its unit, such as "2015 GiB" or "x16".
std::string valueInWords(const Attribute& attribute, const std::string& value);

Table partsTable(const Inventory& inventory);
nlohmann::json partsAsJson(const Inventory& inventory);

}  // namespace burnin::cli
