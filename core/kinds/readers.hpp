#pragma once

#include "core/kinds/test_kind.hpp"

namespace burnin {

std::shared_ptr<const TestKind> readHealth(const nlohmann::json& settings);
std::shared_ptr<const TestKind> readSdc(const nlohmann::json& settings);
std::shared_ptr<const TestKind> readHpl(const nlohmann::json& settings);
std::shared_ptr<const TestKind> readNccl(const nlohmann::json& settings);
std::shared_ptr<const TestKind> readDcgm(const nlohmann::json& settings);
std::shared_ptr<const TestKind> readTraining(const nlohmann::json& settings);
/// Throws std::invalid_argument for a pattern that the worker would refuse.
std::shared_ptr<const TestKind> readCustom(const nlohmann::json& settings);

}  // namespace burnin
