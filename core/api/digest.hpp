#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace burnin {

uint64_t digest(std::string_view text);

/// Ten hex digits, for names that must come out the same after a restart.
std::string shortDigest(std::string_view text);

}  // namespace burnin
