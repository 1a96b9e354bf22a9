#pragma once

#include "machine/system/stop.hpp"
#include "workload-images/worker/health/watch.hpp"
#include "workload-images/worker/host/options.hpp"

namespace burnin::worker {

/// The `host` test: the disks, then the stress of memory, then its speed. One at a time, so that none slows
/// another.
ResultDocument runHost(HostOptions options, const Stop& stop, Watch& watch);

}  // namespace burnin::worker
