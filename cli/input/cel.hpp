#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>

namespace burnin::cli {

/// Whether `self` meets a rule of x-kubernetes-validations; empty if its values do not fit the rule.
/// Throws std::logic_error if the rule uses a part of CEL that is not built here.
std::optional<bool> meetsRule(const nlohmann::json& self, const std::string& rule);

}  // namespace burnin::cli
