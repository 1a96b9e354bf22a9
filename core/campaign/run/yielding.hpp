#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/run/assessment.hpp"

/// A campaign with `spec.yield` gives its nodes up to any other work.
namespace burnin {

/// Who else wants the member's node, if the campaign yields.
std::optional<Cause> whyYields(const Context& context, const CampaignNode& member);

/// Whether such a campaign's run was cut short from outside, in which case its `ending` says nothing.
bool wasPreempted(const Context& context, const RunEvidence& evidence, const std::optional<Ending>& ending);

}  // namespace burnin
