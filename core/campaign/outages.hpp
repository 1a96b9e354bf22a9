#pragma once

#include "core/campaign/member.hpp"

/// Reboots and drops to NotReady under our load.
namespace burnin {

/// Records each outage, and once it is known who else went down, whether it fails the node.
void followOutages(const Context& context, const Members& members);

/// Whether it has yet to be settled who else went down in one of the node's outages.
bool hasPendingOutage(const ResultStatus& status);

/// Whether the member has gone down since its run was planned.
bool wentDownInRun(const Member& member);

/// Whether it has been down for so long that its run is given up.
bool staysDown(const Member& member);

}  // namespace burnin
