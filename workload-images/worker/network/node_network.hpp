#pragma once

#include <algorithm>

#include "core/topology/fabric.hpp"

namespace burnin::worker {

/// What one pod has for reaching other nodes.
struct NodeNetwork {
  RdmaFabric fabric;
  /// The adapters that a job should use: the active rails of its GPUs, or those that the user listed.
  std::vector<Adapter> wanted;
  bool hasImexChannel = false;
  /// What EFA needs of the image: libfabric, and the path of aws-ofi-nccl.
  bool hasLibfabric = false;
  std::string efaPlugin;
  /// From here on, a TCP port is free for each rail.
  int firstFreePort = 0;
  /// The rails that would be wanted if they were up.
  std::vector<Adapter> down;

  bool hasRailUp() const { return std::ranges::any_of(fabric.rails, &Adapter::active); }
};

/// `gpus` are those in use, or empty for all. `listed` are ports such as mlx5_0:1.
NodeNetwork examineNetwork(RdmaFabric fabric, const std::vector<int>& gpus,
                           const std::set<std::string>& listed);

}  // namespace burnin::worker
