#pragma once

#include "core/campaign/decide.hpp"

namespace burnin {

/// The writes of `decide`, and then those for schedules, retests and records. Any subset may be made in any
/// order.
Actions tendFleet(const Observed& observed, const Timeouts& timeouts, Time now);

/// Whether an operator that is being uninstalled has let go of every node, workload and campaign.
bool hasLeftNothing(const Observed& observed);

}  // namespace burnin
