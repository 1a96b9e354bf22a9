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

/// On Grace, the kernel keeps its page cache in the GPU's memory too.
bool sharesMemoryWithHost(const Nvml& library, nvml::Device device) {
  nvml::ChipLinkMode mode{};
  return library.call(nvml::kChipLinkMode, device, &mode) == nvml::Status::Success && mode.enabled != 0;
}

/// It goes by memory and load, since a container is not shown the processes outside it.
std::optional<std::string> useOf(const Nvml& library, nvml::Device device) {
  nvml::MemoryV2 memory{.version = nvml::kMemoryVersion};
  if (library.call(nvml::kMemoryV2, device, &memory) != nvml::Status::Success) return std::nullopt;
  if (static_cast<double>(memory.used) > kMostHeldShare * static_cast<double>(memory.total) &&
      !sharesMemoryWithHost(library, device))
    return fmt::format("other processes hold {} MiB", memory.used >> 20U);
  // Load with no memory is a stale reading.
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
  const auto deadline = Clock::now() + patience;
  auto use = awaitDetached(firstUse, stop, kNvmlPatience, nvmlHung());
  // The last test's processes take a moment to leave. A timeout meanwhile must not pass for a hang.
  while (use && Clock::now() < deadline && !stop.cause()) {
    std::this_thread::sleep_for(kTick);
    use = awaitDetached(firstUse, Stop{}, kNvmlPatience, nvmlHung());
  }
  if (use) throw Inconclusive(reasons::kGpusInUse, *use + "; nvidia-smi on the node lists its processes");
}

}  // namespace burnin
