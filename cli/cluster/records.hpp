#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/cluster/stored.hpp"
#include "core/api/schedule.hpp"

/// What commands ask of a cluster.
namespace burnin::cli {

/// The oldest first, without results.
std::vector<StoredCampaign> listCampaigns(Cluster& cluster);

/// Throws UsageError, which names those that there are.
const StoredCampaign& campaignNamed(const std::vector<StoredCampaign>& campaigns, const std::string& name);

void loadResults(Cluster& cluster, StoredCampaign& campaign, Depth depth);

/// Of one node alone.
void loadResultOf(Cluster& cluster, StoredCampaign& campaign, const std::string& node, Depth depth);

/// In every campaign, without evidence.
std::vector<Result> resultsOfNode(Cluster& cluster, const std::string& node);

ByName<StoredNode> listNodes(Cluster& cluster);

std::optional<StoredNode> findNode(Cluster& cluster, const std::string& name);

/// These two throw UsageError for a name that no node has. One that is given twice counts once.
StoredNode nodeNamed(Cluster& cluster, const std::string& name);
std::vector<StoredNode> nodesNamed(Cluster& cluster, const std::vector<std::string>& names);

std::optional<Schedule> findSchedule(Cluster& cluster, const std::string& name);

std::vector<std::string> campaignNames(Cluster& cluster);
std::vector<std::string> nodeNames(Cluster& cluster);

inline constexpr const char* kOperatorLease = "burnin-operator";

/// The namespaces in which a controller keeps renewing a Lease of that name.
std::vector<std::string> whereAlive(Cluster& cluster, const std::string& lease);

/// False after a conflict.
bool patchNode(Cluster& cluster, const std::string& name, const std::string& patch);

/// Empty where an older chart has not brought their CRD.
ByName<StandingRecord> listStandingRecords(Cluster& cluster);

}  // namespace burnin::cli
