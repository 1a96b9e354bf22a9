#pragma once

#include "cli/cluster/stored.hpp"

namespace burnin::cli {

/// What a campaign's spec gives its tests that may be secret: variables' values, and values in commands.
std::vector<std::string> secretsOf(const kube::Element& spec);

/// Takes those, and whatever has the form of a credential, out of all text that a tool may have echoed.
void hideSecrets(StoredCampaign& campaign);

}  // namespace burnin::cli
