#pragma once

#include "core/api/test_kind.hpp"

namespace burnin {

/// Reads the kind that an entry of `spec.tests` names. Throws if it names none.
std::shared_ptr<const TestKind> readTestKind(const nlohmann::json& test);

}  // namespace burnin
