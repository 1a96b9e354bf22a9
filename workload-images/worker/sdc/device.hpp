#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace burnin::worker {

/// One unit under test. A back end only computes: it never learns what the answer should be.
class Device {
 public:
  virtual ~Device() = default;

  /// As findings name it.
  virtual std::string name() const = 0;

  /// Called once, by the one thread that will drive this device.
  virtual void attach() = 0;

  /// c = a * b, all square and row-major. The old content of `c` must not matter.
  virtual void multiply(size_t order, std::span<const double> a, std::span<const double> b,
                        std::span<double> c) = 0;
};

using Devices = std::vector<std::unique_ptr<Device>>;

/// What the module libburnin-sdc-NAME.so exports. Throws std::exception when it cannot work here.
using OpenDevices = void(Devices& devices);
inline constexpr auto kOpenDevicesSymbol = "burninOpenDevices";

}  // namespace burnin::worker
