#pragma once

#include "core/topology/topology.hpp"
#include "machine/system/stop.hpp"

namespace burnin {

/// Well within the time that a launcher gives a node to answer.
inline constexpr Duration kMatrixPatience = std::chrono::minutes{1};

/// This node's `nvidia-smi topo -m`, or why there is none.
struct MatrixReading {
  std::optional<Topology> topology;
  std::string problem;
};

/// For the main thread only. Returns early when `stop` is due.
MatrixReading readNodeMatrix(const Stop& stop, Duration patience = kMatrixPatience);

/// Replaces each GPU's CPUs with all of its NUMA node's, where sysfs has a list that includes them.
void takeCpusFromSysfs(Topology& topology, const std::string& sysfs);

}  // namespace burnin
