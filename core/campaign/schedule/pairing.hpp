#pragma once

#include "core/campaign/schedule/matchmaker.hpp"

namespace burnin {

/// Finds partners for a pool's suspects, and forms the groups that are to run again.
void pairSuspects(const Context& context, const CampaignNodes& pool, Dispatch& dispatch, Partners partners);

/// With nothing under way, the suspects that are left have no partner to hope for.
void giveUpOnSuspects(const Context& context, const CampaignNodes& members);

}  // namespace burnin
