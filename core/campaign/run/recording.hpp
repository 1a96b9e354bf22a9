#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/run/assessment.hpp"

namespace burnin {

/// Ends the member's run, stores its outcome, and moves the member on.
void recordRun(const Context& context, CampaignNode& member, Outcome outcome);

/// Stores all of a run's `document` that its verdict does not rest on.
void keepEvidence(ResultProgress& status, StepTally& tally, const ResultDocument& document);

}  // namespace burnin
