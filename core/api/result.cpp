#include "core/api/result.hpp"

#include <fmt/core.h>

namespace burnin {

std::string formatHash(uint64_t hash) { return fmt::format("{:016x}", hash); }

uint64_t parseHash(const std::string& digits) { return std::stoull(digits, nullptr, 16); }

}  // namespace burnin
