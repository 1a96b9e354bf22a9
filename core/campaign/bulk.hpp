#pragma once

#include <cstddef>

namespace burnin {

/// The most results that one decision creates for a campaign, nodes that it reserves, and runs that it
/// begins. More would only wait in memory for the next decision.
inline constexpr size_t kBulkPerDecision = 1024;

}  // namespace burnin
