#pragma once

#include "core/campaign/apply/budget.hpp"
#include "core/campaign/apply/suspect_tests.hpp"
#include "core/campaign/model/campaign_node.hpp"

/// What stands between a failure and its taint.
namespace burnin {

/// Notes in each failed member's result whether its taint is withheld, and claims the slots of the others.
void guardTaints(const Context& context, const CampaignNodes& members, const SuspectTests& suspects,
                 Budget& budget);

/// After `guardTaints`: whether nothing stands in the way any more.
bool isReadyForTaint(const Context& context, const CampaignNode& member, const Budget& budget);

}  // namespace burnin
