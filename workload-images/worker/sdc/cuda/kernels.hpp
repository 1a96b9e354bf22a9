#pragma once

#include <cuda_runtime_api.h>

#include "workload-images/worker/sdc/model/device.hpp"

/// These queue a kernel on the stream. All pointers are the device's.
namespace burnin::sdc {

/// Adds to the `groups` tallies.
void launchRows(cudaStream_t stream, const RowJob& job, size_t rows, size_t groups, Tally* tallies);

/// `sharedBytes` is the most shared memory that a block may have.
void launchProbe(cudaStream_t stream, const ProbeLaunch& launch, size_t sharedBytes, Word* words,
                 unsigned* units);

}  // namespace burnin::sdc
