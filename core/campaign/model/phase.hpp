#pragma once

#include "core/api/campaign.hpp"
#include "core/api/result.hpp"

/// Where a node stands in a campaign. docs/architecture.md draws the transitions.
namespace burnin {

/// It follows from the stored result, and is not stored itself. Where several fit, the last holds: a
/// suspect's trial is Isolating, and a node that has passed stays Concluded while it stands in for others.
enum class NodePhase {
  /// Its next run can be planned, or its verdict given.
  Ready,
  /// It cannot go on until its speed, fingerprints, crashes or outages have been held against its peers'.
  AwaitingPeers,
  Running,
  /// Its group failed, and it is a suspect.
  Isolating,
  /// It failed a step in a way that its rack may turn out to share.
  AwaitingDomain,
  Concluded,
};

NodePhase phaseOf(const CampaignSpec& spec, const ResultStatus& status);

/// Whether its phase is AwaitingDomain or Concluded, so that it has no more runs of its own.
bool hasStopped(const ResultStatus& status);

/// Whether its phase is AwaitingDomain.
bool awaitsDomain(const ResultStatus& status);

/// A first crash is simply tried again.
bool awaitsWeighing(const StepTally& tally);

/// Whether it has yet to be settled who else went down in one of the node's outages.
bool hasPendingOutage(const ResultStatus& status);

/// Whether its crashes or outages keep it from any further run for now.
bool awaitsExcuse(const ResultStatus& status);

/// The single-node step that was slow or crashed, and has to run again; null if there is none.
const StepTally* stepToRepeat(const ResultStatus& status);

}  // namespace burnin
