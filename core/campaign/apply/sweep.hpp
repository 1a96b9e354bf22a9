#pragma once

#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/index.hpp"

namespace burnin {

/// Removes the workloads and reservations that no live campaign's results account for.
/// This is the only clean-up, so it also serves after a crash, a timeout or a forced deletion.
void sweep(const Observed& observed, const Index& index, Time now, Actions& actions);

}  // namespace burnin
