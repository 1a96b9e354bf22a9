#pragma once

#include "core/topology/fabric.hpp"

namespace burnin::worker {

/// Every RDMA port in sysfs, whether or not the pod was given it.
std::vector<Adapter> readAdapters(const std::string& sysfs);

/// The CPUs that are near an adapter; empty if sysfs does not tell.
CpuSet cpusNear(const std::string& sysfs, const std::string& adapter);

}  // namespace burnin::worker
