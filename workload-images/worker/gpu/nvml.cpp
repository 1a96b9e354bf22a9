#include <fmt/core.h>

#include <filesystem>

#include "workload-images/worker/gpu/gpus.hpp"
#include "workload-images/worker/system/shared_library.hpp"

namespace burnin::worker {
namespace {

// The little of NVML's binary interface that is needed, so that building takes no CUDA toolkit.
using DeviceHandle = void*;
struct MemoryInfo {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

SharedLibrary loadNvml() {
  constexpr auto kName = "libnvidia-ml.so.1";
  try {
    return SharedLibrary(kName);
  } catch (const std::runtime_error&) {
    // The bundled loader knows Debian's folders only, and an image may have no ld.so.cache.
    for (const std::filesystem::path folder : {"/usr/lib64", "/usr/local/nvidia/lib64"}) {
      if (std::filesystem::exists(folder / kName)) return SharedLibrary(folder / kName);
    }
    throw;
  }
}

class Nvml {
 public:
  Nvml() { call("nvmlInit_v2"); }

  template <typename... Arguments>
  void call(const char* function, Arguments... arguments) const {
    const int status = library_.function<int(Arguments...)>(function)(arguments...);
    if (status == 0) return;
    const char* meaning = library_.function<const char*(int)>("nvmlErrorString")(status);
    throw std::runtime_error(fmt::format("{} failed: {}", function, meaning));
  }

 private:
  SharedLibrary library_ = loadNvml();
};

Gpu describe(const Nvml& nvml, unsigned index) {
  DeviceHandle device = nullptr;
  nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &device);
  MemoryInfo memory{};
  nvml.call("nvmlDeviceGetMemoryInfo", device, &memory);
  return {memory.total};
}

}  // namespace

std::vector<Gpu> gpusFromNvml() {
  try {
    const Nvml nvml;
    unsigned count = 0;
    nvml.call("nvmlDeviceGetCount_v2", &count);
    std::vector<Gpu> gpus;
    gpus.reserve(count);
    for (unsigned index = 0; index < count; ++index) gpus.push_back(describe(nvml, index));
    // So that a later query counts the devices afresh.
    nvml.call("nvmlShutdown");
    return gpus;
  } catch (const std::runtime_error& error) {
    throw Inconclusive("NvmlUnavailable", fmt::format("cannot ask NVML about the GPUs: {}", error.what()));
  }
}

}  // namespace burnin::worker
