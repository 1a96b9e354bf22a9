#pragma once

#include "core/campaign/decide.hpp"

namespace burnin {

/// The next writes for schedules, retests and records. Like those of `decide`, which they go beside, any
/// subset may be made in any order.
Actions tendFleet(const Observed& observed, const Timeouts& timeouts, Time now);

/// Whether an operator that is being uninstalled has let go of every node, workload and campaign.
bool hasLeftNothing(const Observed& observed);

}  // namespace burnin
