#pragma once

#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

/// Their ranges name both ends of a rail, which no single device does.
inline const std::vector<std::string> kLinkMeasurements{"bandwidthLink", "latencyLinkUs"};

/// Measures each rail between the job's two nodes, and then loads them all for `soak`. Each node reports its
/// own adapters. Without `railsMustWork`, nodes between which no rail works have nothing to test.
ResultDocument runPair(MpiJob& job, Duration soak, bool railsMustWork, bool needsAllRails);

}  // namespace burnin::worker
