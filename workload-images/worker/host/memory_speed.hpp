#pragma once

#include <map>

#include "machine/system/stop.hpp"
#include "workload-images/worker/host/memory_plan.hpp"

namespace burnin::worker {

/// `bandwidthHostMemory` and `latencyHostMemoryNs` between a node's CPUs and its own memory, in about
/// `duration`. Empty if the memory could not be had on that node, since another's would make it look slow.
std::map<std::string, double> measureMemory(const MemoryShare& share, Duration duration, const Stop& stop);

}  // namespace burnin::worker
