#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/cluster/holds.hpp"
#include "cli/output/console.hpp"

namespace burnin::cli {

/// The nodes that are doing one thing, such as "running hpl" or "waiting: NodeBusy".
struct Activity {
  std::vector<std::string> nodes;
  /// Why the first of them waits.
  std::string message;
};

struct Estimate {
  /// Of the work, from 0 to 1.
  double done = 0;
  /// Absent unless it is running.
  std::optional<Duration> left;
};

struct CampaignState {
  StoredCampaign campaign;
  Estimate estimate;
  std::map<std::string, Activity> activities;
};

/// All that `burnin status` shows at one time.
struct Snapshot {
  Time now;
  std::vector<CampaignState> campaigns;
  ByName<StoredNode> nodes;
  std::vector<LeftHold> leftHolds;

  /// Those with a standing failure, from whichever campaign.
  std::vector<const StoredNode*> failedNodes() const;
};

/// From the tests' usual times, scaled by how long the runs so far have taken.
Estimate estimateOf(const StoredCampaign& campaign, const ByName<StoredNode>& nodes, Time now);

int percentOf(const Estimate& estimate);

/// What holds a campaign up or limits it: a suspect test, a spent budget, a refusal.
std::vector<Cause> alertsOf(const Campaign& campaign);

/// Counts the results of a running campaign, since they may be newer than its own summary.
Summary tallyOf(const StoredCampaign& campaign);

bool isTainted(const Snapshot& snapshot, const std::string& name);

/// With `withTimes`, it differs from one moment to the next.
std::vector<Line> snapshotAsLines(const Snapshot& snapshot, bool withTimes);
nlohmann::json snapshotAsJson(const Snapshot& snapshot);

}  // namespace burnin::cli
