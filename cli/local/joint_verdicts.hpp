#pragma once

#include "cli/local/saved_run.hpp"

namespace burnin::cli {

/// The campaign that `runs` would have been in a cluster: each is held against the others' answers,
/// parts and speeds, by the operator's own rules. They must be of one campaign, and of different nodes.
StoredCampaign judgeTogether(const std::vector<SavedRun>& runs);

/// Marks the failures that most like nodes share, by the operator's rule, and unmarks the others.
void markSuspectFailures(StoredCampaign& campaign);

/// A cluster suspends such a campaign until a person decides. A folder cannot wait, so it blames no node.
inline bool isSavedSuspectFailure(const Result& result) {
  return result.spec.campaign.empty() && result.status.withheld == Withheld::SuspectTest;
}

}  // namespace burnin::cli
