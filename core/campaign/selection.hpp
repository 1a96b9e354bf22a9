#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// The results that a starting campaign still lacks. Those it has stay, whatever the labels say now.
std::vector<ResultSpec> missingResults(const Context& context, size_t most = SIZE_MAX);

/// Nodes with the same key can be expected to have the same devices.
std::string productOf(const Node& node);

/// The same, or what it was at the start while its labels are gone, as they are when their plugin restarts.
std::string productOf(const Member& member);

}  // namespace burnin
