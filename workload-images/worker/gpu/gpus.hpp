#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "workload-images/worker/system/stop.hpp"

namespace burnin::worker {

struct Gpu {
  uint64_t memoryBytes = 0;
};

/// Lists the GPUs that this container sees, or throws Inconclusive.
using GpuSource = std::function<std::vector<Gpu>()>;

/// The GpuSource that asks NVML, loaded at run time.
std::vector<Gpu> gpusFromNvml();

/// At least `wanted` GPUs, or Inconclusive. Obeys `stop` even when the driver hangs.
std::vector<Gpu> requireGpus(int wanted, const GpuSource& source, const Stop& stop);

}  // namespace burnin::worker
