#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/topology/placement.hpp"
#include "machine/gpu/matrix.hpp"

// Where one node's ranks should run. There is no I/O here.
namespace burnin::worker {

/// The user's own lists, by a rank's number on its node. An empty list leaves that part to the plan.
struct Affinities {
  std::vector<std::string> gpus, cpus, memory, nics;

  bool operator==(const Affinities&) const = default;
};

/// What the launcher asks of every node.
struct PlanRequest {
  /// GPUs on the node; 0 for a job on CPUs.
  int devices = 0;
  /// How many of them to use; 0 for all.
  int pick = 0;
  PlacementPolicy policy = PlacementPolicy::Pack;
  bool pin = true;
  Affinities affinities;
  bool acrossNodes = false;
  int ranks = 1;
  /// If not negative, the only rank takes the place of the rank with this number.
  int rail = -1;
  /// The user's CUDA_VISIBLE_DEVICES; empty if there is none.
  std::string visibleGpus;
  /// See Program.
  std::string gpuListFlag;
  std::string sysfs;

  int gpusInUse() const { return pick > 0 ? pick : devices; }
};

/// What a node's pod has.
struct PodLayout {
  MatrixReading matrix;
  CpuSet cpus;
  std::set<int> memoryNodes;
  /// The active RDMA ports that it may open, such as mlx5_0:1, each with whether it is one of the fabric's
  /// rails.
  std::map<std::string, bool> ports;
  /// It can also open ports that cannot reach the rails, as RoCE cannot reach InfiniBand.
  bool hasUnlikePorts = false;
};

/// Each part is empty where the rank is left alone.
struct RankPlace {
  int number = 0;
  /// As CUDA_VISIBLE_DEVICES names it.
  std::string gpu;
  CpuSet cpus;
  std::string ompPlaces;
  std::set<int> memoryNodes;
  std::string port;
};

struct PlanWarning {
  std::string device, reason, message;
};

struct NodePlan {
  PlanRequest request;
  /// Those that the ranks see, in order.
  std::vector<std::string> gpus;
  std::vector<RankPlace> ranks;
  std::vector<PlanWarning> warnings;
  /// The ports to which NCCL is kept; empty where it may choose among all.
  std::vector<std::string> ncclPorts;
};

/// Whether the plan for `request` depends on the node's matrix.
bool needsMatrix(const PlanRequest& request);

/// Throws Inconclusive when the pod cannot do what the user asked for.
NodePlan planNode(const PlanRequest& request, const PodLayout& pod);

}  // namespace burnin::worker
