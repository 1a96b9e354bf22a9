#pragma once

#include "core/api/defaults.hpp"
#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

struct RdmaOptions {
  /// Between nodes; zero for none.
  Duration soak = defaults::kRdmaSoak;
};

/// Tests one node's adapters in loopback, or the rails between two nodes.
ResultDocument runRdma(const RdmaOptions& options, MpiJob& job);

}  // namespace burnin::worker
