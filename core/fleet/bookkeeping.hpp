#pragma once

#include "core/campaign/model/timeouts.hpp"
#include "core/fleet/view.hpp"

namespace burnin {

/// Says what each BurnInNode has to take in next, and deletes those of nodes that are long gone.
void keepRecords(const FleetView& view, const Timeouts& timeouts, Actions& actions);

}  // namespace burnin
