#include "workload-images/worker/sdc/backend.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "core/api/digest.hpp"
#include "core/api/reasons.hpp"
#include "machine/gpu/power_meter.hpp"
#include "machine/system/files.hpp"
#include "machine/system/inconclusive.hpp"
#include "machine/system/resources.hpp"
#include "machine/system/shared_library.hpp"
#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/sdc/forwarding_device.hpp"

namespace burnin::sdc {
namespace {

using namespace worker;

size_t freeHostBytes() {
  const auto free = static_cast<uint64_t>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(free, usableResources().memoryBytes);
}

std::filesystem::path findModule(const std::string& backend) {
  const auto file = fmt::format("libburnin-sdc-{}.so", backend);
  // Images keep the modules outside the bundle, since they need that image's libraries.
  for (const auto& folder : {bundleRoot() / "lib", std::filesystem::path{"/usr/lib/burnin"}}) {
    if (std::filesystem::exists(folder / file)) return folder / file;
  }
  throw std::runtime_error(
      fmt::format("{} is missing; the {} image has it", file, backend == "cuda" ? "worker-cuda" : "worker"));
}

class MeteredGpu : public ForwardingDevice {
 public:
  explicit MeteredGpu(std::unique_ptr<Device> gpu) : ForwardingDevice(std::move(gpu)) {
    try {
      meter_.emplace(ForwardingDevice::info().uuid);
    } catch (const std::runtime_error&) {
      // The test can do without, and the health watch tells of a missing NVML.
      meter_.reset();
    }
  }

  std::optional<double> powerShare() override {
    const auto power = meter_ ? meter_->read() : std::nullopt;
    if (!power || power->limitWatts <= 0) return std::nullopt;
    return power->drawWatts / power->limitWatts;
  }

 private:
  std::optional<PowerMeter> meter_;
};

}  // namespace

Backend openBackend(const std::string& name) {
  try {
    const auto module = findModule(name);
    Backend backend{.build = shortDigest(readFile("/proc/self/exe")) + shortDigest(readFile(module))};
    SharedLibrary(module).function<OpenDevices>(kOpenDevicesSymbol)(backend.devices, freeHostBytes());
    for (auto& device : backend.devices) {
      if (!device->info().uuid.empty()) device = std::make_unique<MeteredGpu>(std::move(device));
    }
    return backend;
  } catch (const std::exception& error) {
    throw Inconclusive(
        reasons::kBackendUnavailable,
        fmt::format("the {} back end cannot start: {}{}", name, error.what(),
                    name == "cuda" ? ". No GPU was tested; `backend: cpu` tests the CPUs" : ""));
  }
}

}  // namespace burnin::sdc
