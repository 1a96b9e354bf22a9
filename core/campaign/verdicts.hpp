#pragma once

#include <span>

#include "core/campaign/member.hpp"

namespace burnin {

/// Stores the outcome of `step` on the `group` of nodes, and moves the member on.
void recordRun(const Context& context, Member& member, int step, const ResultDocument& outcome,
               std::span<const std::string> group);

/// Stores all of a run's `document` that its verdict does not rest on.
void keepEvidence(ResultStatus& status, FinishedRun& run, const ResultDocument& document);

/// Gives a member that has been through every step the verdict of its runs.
void concludeFromRuns(Member& member);

/// Ends a member's campaign early: Untested if nothing ran on it, otherwise Inconclusive.
void concludeUnfinished(Member& member, const Cause& cause);

void conclude(Member& member, Verdict verdict, const Cause& cause);

/// The fault that a drill injects into this member's run of `step`; usually none.
std::string drilledFault(const Context& context, const Member& member, int step);

}  // namespace burnin
