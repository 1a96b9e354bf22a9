#pragma once

#include "cli/report/sign_off.hpp"

namespace burnin::cli {

/// Adds a campaign's faults between nodes to the report, each with the later campaign that clears it.
void addSharedFaults(Report& report, const StoredCampaign& campaign);

}  // namespace burnin::cli
