#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "machine/system/stop.hpp"

namespace burnin {

/// NVML can take tens of seconds to wake eight idle GPUs. Past this, it counts as hung.
inline constexpr Duration kNvmlPatience = std::chrono::seconds{90};

struct Gpu {
  uint64_t memoryBytes = 0;
  std::optional<double> powerLimitWatts;
  /// Its peak.
  std::optional<double> fp64Gflops;
};

std::optional<double> lowestKnown(const std::vector<std::optional<double>>& values);

/// Lists the GPUs that this container sees, or throws Inconclusive.
using GpuSource = std::function<std::vector<Gpu>()>;

/// The GpuSource that asks NVML, loaded at run time.
std::vector<Gpu> gpusFromNvml();

/// At least `wanted` GPUs, or Inconclusive. Obeys `stop` even when the driver hangs.
std::vector<Gpu> requireGpus(int wanted, const GpuSource& source, const Stop& stop);

Inconclusive nvmlUnavailable(const std::string& cause);
Inconclusive nvmlHung();
Inconclusive gpusMissing(size_t shown, size_t expected);

}  // namespace burnin
