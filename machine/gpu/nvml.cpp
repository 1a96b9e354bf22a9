#include "machine/gpu/nvml.hpp"

#include <filesystem>

#include "machine/gpu/driver_paths.hpp"

namespace burnin {
namespace {

SharedLibrary loadNvml() {
  constexpr auto kName = "libnvidia-ml.so.1";
  try {
    return SharedLibrary(kName);
  } catch (const std::runtime_error&) {
    // The bundled loader knows Debian's folders only, and an image may have no ld.so.cache.
    for (const auto& folder : {std::filesystem::path{"/usr/lib64"}, driverFolder() / "lib64"}) {
      if (std::filesystem::exists(folder / kName)) return SharedLibrary(folder / kName);
    }
    throw;
  }
}

}  // namespace

Nvml::Nvml() : library_(loadNvml()) { require(nvml::kInit); }

Nvml::~Nvml() { call(nvml::kShutdown); }

void Nvml::check(const char* function, nvml::Status status) const {
  if (status == nvml::Status::Success) return;
  throw std::runtime_error(std::string{function} + " failed: " + describe(status));
}

std::string Nvml::describe(nvml::Status status) const {
  return library_.function<const char*(nvml::Status)>("nvmlErrorString")(status);
}

}  // namespace burnin
