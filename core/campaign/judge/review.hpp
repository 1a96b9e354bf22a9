#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Judges the members' measurements and traits against their limits and peers, where enough are known.
void reviewMeasurements(const Context& context, const CampaignNodes& members);

}  // namespace burnin
