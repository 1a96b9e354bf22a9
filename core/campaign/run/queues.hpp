#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/run/assessment.hpp"

/// Runs that a queue or a scheduler of the user's holds back. That is waiting, and no fault.
namespace burnin {

/// Nothing if the run is not held back.
std::optional<Cause> whyQueued(const Context& context, const RunEvidence& evidence);

/// Notes the wait, and tells whether it has outlasted spec.nodes.waitTimeout. Time behind the campaign's own
/// runs does not count.
bool hasQueuedTooLong(const Context& context, const CampaignNodes& group, const Cause& cause,
                      bool isAnyRunning);

/// Starts the clock of a run that has just been admitted, and tells whether this is one.
bool leaveQueue(const Context& context, const CampaignNodes& group);

}  // namespace burnin
