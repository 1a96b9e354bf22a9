#pragma once

#include "workload-images/worker/health/watch.hpp"

namespace burnin::worker {

/// The `health` test: a short watch with no load, and the node's inventory.
ResultDocument runHealth(const WatchOptions& options, Stop& stop);

}  // namespace burnin::worker
