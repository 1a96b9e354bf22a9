#pragma once

#include "core/campaign/schedule/capacity.hpp"

namespace burnin {

/// Marks the members that the campaign needs reserved, begins the runs that can begin, and ends the wait of
/// members that have waited too long. Each member has its task.
void schedule(const Context& context, const CampaignNodes& members, const std::vector<CampaignNodes>& pools,
              Capacity capacity);

}  // namespace burnin
