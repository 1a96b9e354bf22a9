#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// The seed is the same for all of a campaign's nodes, so that they can be compared.
RunInputs inputsOf(const Context& context, const Member& member, int step);

/// Gives `group` a new run of `step`. Its workload follows once every member's result says so.
void beginRun(const Context& context, const Members& group, int step);

/// Moves each run under way along: creates its workload, records its end, or gives it up.
/// With `stopping`, a run that has not ended is given up, to be repeated if the campaign goes on.
void followRuns(const Context& context, const Members& members, bool stopping, Actions& actions);

}  // namespace burnin
