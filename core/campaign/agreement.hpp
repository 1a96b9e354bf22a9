#pragma once

#include "core/campaign/member.hpp"

/// Like nodes get the same work, so their fingerprints must agree.
namespace burnin {

/// Records each comparison that no report still to come can change, and the verdicts that follow.
/// It counts only stored fingerprints, so any of its writes may be lost and made again.
void compareNodes(const Context& context, const Members& members);

/// Whether a member is through its tests, and lacks only the reports of others.
bool awaitsPeers(const Context& context, const Member& member);

/// Says in its result why such a member waits, and stops saying so afterwards.
void noteWaitForPeers(const Context& context, Member& member);

/// Keeps such members reserved with the `slots` that nobody else needs, while a node that they wait for
/// is being tested. Holding them for one that is not could deadlock with a cap or another campaign.
void holdForPeers(const Context& context, const Members& members, int slots);

}  // namespace burnin
