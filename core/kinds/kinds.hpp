#pragma once

#include "core/api/test_kind.hpp"

namespace burnin {

/// Reads the kind that an entry of `spec.tests` names. Throws if it names none.
std::shared_ptr<const TestKind> readTestKind(const nlohmann::json& test);

/// The entry with its kind's defaults spelt out. The API server fills those into a manifest but not into a
/// profile, and a test is the same either way.
nlohmann::json withDefaults(nlohmann::json test);

}  // namespace burnin
