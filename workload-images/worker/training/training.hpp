#pragma once

#include "workload-images/worker/mpi/job.hpp"
#include "workload-images/worker/training/options.hpp"

namespace burnin::worker {

/// Runs the package burnin_training as one rank for each device, and judges what they computed.
ResultDocument runTraining(const TrainingOptions& options, MpiJob& job);

}  // namespace burnin::worker
