#include "machine/gpu/gpus.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/api/reasons.hpp"
#include "core/formats/fp64_speed.hpp"
#include "machine/gpu/nvml.hpp"
#include "machine/system/detached.hpp"

namespace burnin {
namespace {

std::optional<double> askFp64Gflops(const Nvml& library, nvml::Device device) {
  using namespace nvml;
  std::array<char, kTextBytes + 1> name{};
  int major = 0;
  int minor = 0;
  unsigned cores = 0;
  unsigned mhz = 0;
  for (const auto status :
       {library.call(kName, device, name.data(), kTextBytes),
        library.call(kCapability, device, &major, &minor), library.call(kCores, device, &cores),
        library.call(kMaxClock, device, kSmClock, &mhz)}) {
    if (status != Status::Success) return std::nullopt;
  }
  if (cores == 0 || mhz == 0) return std::nullopt;
  return fp64GflopsOf({name.data(), major * 10 + minor, cores, mhz});
}

}  // namespace

std::optional<double> lowestKnown(const std::vector<std::optional<double>>& values) {
  std::optional<double> lowest;
  for (const auto& value : values) {
    if (value && (!lowest || *value < *lowest)) lowest = value;
  }
  return lowest;
}

std::vector<Gpu> gpusFromNvml() {
  try {
    const Nvml library;
    unsigned count = 0;
    library.require(nvml::kCount, &count);
    std::vector<Gpu> gpus;
    for (unsigned index = 0; index < count; ++index) {
      nvml::Device device = nullptr;
      const auto status = library.call(nvml::kByIndex, index, &device);
      // The count includes GPUs that belong to other containers.
      if (status == nvml::Status::NoPermission) continue;
      library.check(nvml::kByIndex.name, status);
      nvml::Memory memory{};
      library.require(nvml::kMemory, device, &memory);
      auto& gpu =
          gpus.emplace_back(Gpu{.memoryBytes = memory.total, .fp64Gflops = askFp64Gflops(library, device)});
      if (unsigned milliwatts = 0;
          library.call(nvml::kPowerLimit, device, &milliwatts) == nvml::Status::Success) {
        gpu.powerLimitWatts = milliwatts / 1000.0;
      }
    }
    return gpus;
  } catch (const std::runtime_error& error) {
    throw nvmlUnavailable(error.what());
  }
}

Inconclusive nvmlUnavailable(const std::string& cause) {
  return {reasons::kNvmlUnavailable, "cannot ask NVML about the GPUs: " + cause};
}

Inconclusive nvmlHung() { return {reasons::kNvmlHung, "a call to NVML did not return"}; }

Inconclusive gpusMissing(size_t shown, size_t expected) {
  return {reasons::kGpusMissing, fmt::format("NVML shows {} of the {} GPUs expected", shown, expected)};
}

std::vector<Gpu> requireGpus(int wanted, const GpuSource& source, const Stop& stop) {
  auto gpus = awaitDetached(source, stop, kNvmlPatience, nvmlHung());
  if (std::cmp_less(gpus.size(), wanted)) throw gpusMissing(gpus.size(), wanted);
  return gpus;
}

}  // namespace burnin
