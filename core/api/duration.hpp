#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace burnin {

using Duration = std::chrono::milliseconds;

/// Reads Kubernetes' spelling: "90s", "1.5h", "1h30m", "250ms".
/// Throws std::invalid_argument for anything else, and for more than a year.
Duration parseDuration(std::string_view text);

/// The inverse of parseDuration.
std::string formatDuration(Duration duration);

}  // namespace burnin
