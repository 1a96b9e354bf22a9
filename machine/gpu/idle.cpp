#include "machine/gpu/idle.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "machine/gpu/gpus.hpp"
#include "machine/gpu/nvml.hpp"
#include "machine/system/detached.hpp"

namespace burnin {
namespace {

// More than a monitoring agent or an idle MPS server holds.
constexpr double kMostHeldShare = 0.05;
constexpr unsigned kMostBusyPercent = 10;
// Less than any CUDA context.
constexpr uint64_t kBytesWithoutWork = uint64_t{64} << 20U;
constexpr unsigned kMostProcesses = 256;

/// Not all used memory, which on Grace has the kernel's page cache in it.
uint64_t bytesOfProcesses(const Nvml& library, nvml::Device device) {
  std::array<nvml::ProcessInfo, kMostProcesses> processes{};
  unsigned count = kMostProcesses;
  if (library.call(nvml::kProcesses, device, &count, processes.data()) != nvml::Status::Success) return 0;
  uint64_t bytes = 0;
  for (unsigned index = 0; index < count; ++index) {
    if (processes.at(index).usedMemory != nvml::kNotAvailable) bytes += processes.at(index).usedMemory;
  }
  return bytes;
}

std::optional<std::string> useOf(const Nvml& library, nvml::Device device) {
  nvml::MemoryV2 memory{.version = nvml::kMemoryVersion};
  if (library.call(nvml::kMemoryV2, device, &memory) != nvml::Status::Success) return std::nullopt;
  const auto held = bytesOfProcesses(library, device);
  if (static_cast<double>(held) > kMostHeldShare * static_cast<double>(memory.total))
    return fmt::format("other processes hold {} MiB", held >> 20U);
  // A container is not shown the processes outside it. Load with no memory is a stale reading.
  nvml::Utilization load{};
  if (library.call(nvml::kUtilization, device, &load) == nvml::Status::Success &&
      load.gpu > kMostBusyPercent && memory.used > kBytesWithoutWork) {
    return fmt::format("it is {}% busy, with {} MiB in use", load.gpu, memory.used >> 20U);
  }
  return std::nullopt;
}

std::optional<std::string> firstUse() {
  try {
    const Nvml library;
    unsigned count = 0;
    library.require(nvml::kCount, &count);
    for (unsigned index = 0; index < count; ++index) {
      nvml::Device device = nullptr;
      if (library.call(nvml::kByIndex, index, &device) != nvml::Status::Success) continue;
      if (const auto use = useOf(library, device)) return fmt::format("GPU {} is not idle: {}", index, *use);
    }
    return std::nullopt;
  } catch (const std::runtime_error&) {
    // The health watch tells of that.
    return std::nullopt;
  }
}

}  // namespace

void requireIdleGpus(Duration patience, const Stop& stop) {
  // The last test's processes take a moment to leave.
  const auto deadline = Clock::now() + patience;
  while (const auto use = awaitDetached(firstUse, stop, kNvmlPatience, nvmlHung())) {
    if (Clock::now() > deadline) throw Inconclusive(reasons::kGpusInUse, *use + "; nothing was tested");
    stop.throwIfDue();
    std::this_thread::sleep_for(kTick);
  }
}

}  // namespace burnin
