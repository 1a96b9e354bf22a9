#pragma once

#include "core/topology/topology.hpp"

/// Where sockets take CPU numbers in turn, nvidia-smi prints only the start of a GPU's list: 0,2,4,6,8,10.
namespace burnin {

/// The step between neighbours, if it is the same throughout.
std::optional<int> strideOf(const CpuSet& cpus);

bool looksCut(const GpuAffinity& affinity);

/// Continues each list that may be cut at its stride, up to `highestCpu`.
Topology withListsContinued(Topology topology, int highestCpu);

}  // namespace burnin
