#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "core/api/duration.hpp"

namespace burnin {

using Time = std::chrono::sys_time<Duration>;

/// RFC 3339 in whole seconds, as most of the Kubernetes API has it.
std::string formatTime(Time time);

/// RFC 3339 with the six fractional digits that Leases and Events insist on.
std::string formatMicroTime(Time time);

/// Reads RFC 3339 to the millisecond. Throws std::invalid_argument.
Time parseTime(std::string_view text);

}  // namespace burnin
