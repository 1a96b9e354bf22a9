#pragma once

#include "core/campaign/member.hpp"

/// What the records of nodes and GPUs mean for a campaign.
namespace burnin {

/// Null if there is none, or it is an earlier machine's.
const NodeRecord* recordOf(const Observed& observed, const Node& node);

/// Whether nothing more is written to a result, short of a comparison or a suspicion that reopens it.
bool isConcluded(const Campaign& campaign, const ResultStatus& status);

/// Whether a result has yet to go into its node's record.
bool awaitsRecording(const Observed& observed, const Campaign& campaign, const Result& result);

/// Whether that keeps its campaign from ending. A record that cannot be written holds up only a schedule's.
bool waitsForRecord(const Observed& observed, const Campaign& campaign, const Result& result);

/// Fails a member that has a GPU which gave wrong answers before, and warns of one that failed otherwise.
void recogniseDevices(const Context& context, Member& member);

/// Turns a retest's new pass into Inconclusive while the GPUs that corrupted data may still be there.
void demandReplacement(const Context& context, Member& member);

/// Whether a pass of this member lifts the failure that stands on its node.
bool isRetestOfFailure(const Context& context, const Member& member);

}  // namespace burnin
