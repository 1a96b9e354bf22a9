#pragma once

#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

/// Has each adapter of the job's one node send to itself. With `railsMustWork`, a rail that cannot be set
/// up keeps the node from passing.
ResultDocument runLoopback(MpiJob& job, bool railsMustWork);

}  // namespace burnin::worker
