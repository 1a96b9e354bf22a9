#pragma once

#include "core/campaign/assessment.hpp"
#include "core/campaign/member.hpp"

/// A campaign with `spec.yield` gives its nodes up to any other work.
namespace burnin {

/// Who else wants the member's node, if the campaign yields.
std::optional<Cause> whyYields(const Context& context, const Member& member);

/// Whether such a campaign's run was cut short from outside, in which case its `ending` says nothing.
bool wasPreempted(const Context& context, const RunEvidence& evidence, const std::optional<Ending>& ending);

/// Untested, unless the runs so far have raised a doubt.
void concludePreempted(Member& member, const Cause& cause);

}  // namespace burnin
