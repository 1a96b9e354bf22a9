#pragma once

#include "cli/cluster/cluster.hpp"
#include "core/campaign/model/observed.hpp"

namespace burnin::cli {

/// Of an example fleet.
inline constexpr int kMostPlannedNodes = 20'000;

/// The nodes that a campaign is planned for, selected or not.
struct Fleet {
  enum class Source { Example, File, Cluster };

  Source source = Source::Example;
  /// For people: where the nodes come from, or what they are assumed to be.
  std::string description;
  ByName<Node> nodes;
  /// The nodes already have their GPUs.
  ByName<GpuSlice> slices;
  bool servesComputeDomains = false;
};

/// What a user has said about nodes that are made up.
struct FleetShape {
  std::optional<int> nodes;
  std::optional<int> gpus;
  /// By topology key, the nodes in each domain.
  std::map<std::string, int> domainSizes;
};

/// Healthy nodes that the campaign selects. What `shape` leaves open is chosen to fit its groups.
Fleet exampleFleet(const CampaignSpec& spec, FleetShape shape);

/// So few nodes that the campaign's caps admit them all at once, if a percentage does not prevent it.
FleetShape shapeWithinCaps(const CampaignSpec& spec);

/// From the output of `kubectl get nodes -o json` or `-o yaml`; "-" is standard input. Throws UsageError.
Fleet fleetFromFile(const std::string& path);

/// Lists a cluster's nodes. Throws UsageError.
Fleet fleetFromCluster(Cluster& cluster);
Fleet fleetFromCluster(const ClusterOptions& options, Duration timeout);

}  // namespace burnin::cli
