#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// Whether so many of `nodes` have failed alike that the fault is something they share: most, and at least 3.
constexpr bool areMostAlike(int alike, int nodes) { return alike >= 3 && 2 * alike > nodes; }

/// Adds a finding that fails nothing, unless the node has one for that reason.
void warn(Member& member, const std::string& test, int groupSize, const Finding& finding);

/// Keeps a warning for the message of the node's verdict, and tells whether its reason is new.
bool rememberWarning(ResultStatus& status, const Finding& finding);

/// Ends a test for the member, at this size and larger ones, as Inconclusive.
void closeStep(const Context& context, Member& member, int step, int groupSize, const Cause& cause);

/// Fails the member for what comparing it with others has shown.
void blame(const Context& context, Member& member, FinishedRun& record, const Finding& finding);

/// Gives the verdict of a `record` that is Failed, unless the node's neighbours may turn out to share the
/// fault.
void accuse(const Context& context, Member& member, const FinishedRun& record);
void convict(const Context& context, Member& member, const FinishedRun& record);

/// Such as "test hpl on 4 nodes: ...".
std::string describe(const FinishedRun& record);

/// Fails a member, held or not.
void fail(const Context& context, Member& member, const Cause& cause);

/// Takes back a verdict other than Failed, when a node that stood in for others has come under suspicion.
void reopen(Member& member);

inline Cause nothingToTest() { return {"NothingToTest", "none of the tests applies to this node"}; }

/// Gives a member that has been through every step the verdict of its runs.
void concludeFromRuns(Member& member);

/// Ends a member's campaign early: Untested if nothing ran on it, otherwise Inconclusive.
void concludeUnfinished(Member& member, const Cause& cause);

void conclude(Member& member, Verdict verdict, const Cause& cause);

/// The fault that a drill injects into this member's run of `step`; usually none.
std::string drilledFault(const Context& context, const Member& member, int step);

}  // namespace burnin
