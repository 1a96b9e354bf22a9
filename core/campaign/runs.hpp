#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// A member's part in a run.
struct Part {
  Member* member;
  Purpose purpose;
  bool partnerProven = false;
};

using Party = std::vector<Part>;

/// The same for all of a campaign's nodes that have had as many `passes`, so that they can be compared.
uint64_t seedOf(const Context& context, int step, int passes);

RunInputs inputsOf(const Context& context, const Member& member, int step);

/// Gives `party` a new run of `step`. Its workload follows once every member's result says so.
void beginRun(const Context& context, Party party, int step);

/// Moves each run under way along: creates its workload, records its end, or gives it up.
/// With `stopping`, a run that has not ended is given up, to be repeated if the campaign goes on.
void followRuns(const Context& context, const Members& members, bool stopping, Actions& actions);

}  // namespace burnin
