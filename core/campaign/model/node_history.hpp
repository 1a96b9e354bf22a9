#pragma once

#include "core/campaign/model/observed.hpp"

/// What the records of nodes and GPUs mean for a campaign.
namespace burnin {

/// Null if there is none, or it is an earlier machine's.
const NodeRecord* recordOf(const Observed& observed, const Node& node);

/// Whether nothing more is written to a result, short of a comparison or a suspicion that reopens it.
bool isConcluded(const Campaign& campaign, const ResultStatus& status);

/// False for a result of a finished campaign that a change of its limits has left as it was.
bool isNews(const Campaign& campaign, const ResultStatus& status);

/// Whether a result has yet to go into its node's record.
bool awaitsRecording(const Observed& observed, const Campaign& campaign, const Result& result);

/// Whether that keeps its campaign from ending. A record that cannot be written holds up only a schedule's.
bool waitsForRecord(const Observed& observed, const Campaign& campaign, const Result& result);

/// Empty for a failure outside any test, such as too few devices.
std::string_view failedTestOf(const ResultStatus& status);

/// What kept a node from a verdict, if that was its own slowness or a hang of its own.
struct OwnTrouble {
  /// Empty outside any test.
  std::string test;
  Cause cause;
};

std::optional<OwnTrouble> ownTroubleOf(const ResultStatus& status);

/// What records know a test by; for no test, the campaign's own identity.
const std::string& identityOf(const CampaignSpec& spec, std::string_view test);

/// Whether a pass in such a campaign lifts the failure that stands on the node.
bool isRetestOfFailure(const CampaignSpec& spec, const Node& node, const NodeRecord* record);

}  // namespace burnin
