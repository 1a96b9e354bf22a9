#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// Every way in which a node gets a verdict, or loses one. No other file can write it.
namespace burnin {

/// Ends a test for the member, at this size and larger ones, as Inconclusive. It takes back an earlier pass.
void closeStep(const Context& context, CampaignNode& member, int step, int groupSize, const Cause& cause);

/// Fails a step for what comparing the member with others has shown, and goes on as `failUnlessShared`.
void failStep(const Context& context, CampaignNode& member, StepTally& tally, const Finding& finding);

/// For a step that has failed: fails the node, or leaves it AwaitingDomain if its neighbours may turn out to
/// share the fault. An earlier failure stands.
void failUnlessShared(const Context& context, CampaignNode& member, const StepTally& tally, bool isDrill);

/// Fails the node, held or not.
void failNode(const Context& context, CampaignNode& member, const Cause& cause, bool isDrill = false);

/// Gives a member that has been through every step the verdict of its runs.
void concludeFromRuns(CampaignNode& member);

/// Ends a member's campaign early: Untested if nothing ran on it, otherwise Inconclusive.
void concludeEarly(CampaignNode& member, const Cause& cause);

/// The same for a check that gave way: Untested, unless the runs so far have raised a doubt.
void concludePreempted(CampaignNode& member, const Cause& cause);

void concludeInconclusive(CampaignNode& member, const Cause& cause);

/// Brings the message of its verdict, if it has one, up to date with its differences.
void restateVerdict(CampaignNode& member);

/// Takes back a verdict other than Failed, when the node has come under suspicion or has to run again.
void reopen(CampaignNode& member);

/// Takes back any verdict. Only a change of the limits may do that to a failure.
void withdrawVerdict(CampaignNode& member);

/// Whether a step failed in a way that nodes can share without being in one failure domain.
bool mayBeSharedWithoutLabel(const StepTally& failed);

/// Such as "test hpl on 4 nodes: ...".
std::string describe(const StepTally& tally);

/// What the node fails with for its failed step.
Cause causeOfFailure(const ResultStatus& status, const StepTally& tally);

}  // namespace burnin
