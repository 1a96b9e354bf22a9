#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/formats/secrets.hpp"

namespace burnin {

using IsSecret = bool (*)(std::string_view name, std::string_view value);

/// Among what a campaign's spec gives its tests: variables' values, and values assigned in commands.
Secrets secretsOf(const nlohmann::json& spec, IsSecret isSecret = looksSecret);

}  // namespace burnin
