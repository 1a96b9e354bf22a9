#pragma once

#include "cli/local/saved_run.hpp"

namespace burnin::cli {

/// The campaign that `runs` would have been in a cluster: each is held against the others' answers,
/// parts and speeds, by the operator's own rules. They must be of one campaign, and of different nodes.
StoredCampaign judgeTogether(const std::vector<SavedRun>& runs);

}  // namespace burnin::cli
