#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

namespace burnin {

/// The `tests` and `repeat` of a profile. An entry with the name of one of its tests changes the fields that
/// it gives, except for limits, and the others are added. Throws std::invalid_argument.
nlohmann::json expandProfile(std::string_view name, const nlohmann::json& entries);

}  // namespace burnin
