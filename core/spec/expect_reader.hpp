#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/inventory.hpp"

namespace burnin {

/// Of spec.nodes.expect. Throws std::invalid_argument for an unknown attribute, or an amount that is none.
std::vector<Expectation> readExpectations(const nlohmann::json& expect);

}  // namespace burnin
