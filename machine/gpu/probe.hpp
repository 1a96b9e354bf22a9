#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/api/result_document.hpp"

namespace burnin {

// In all of these, an empty value is one that the GPU or its driver does not tell.

enum class GpuAccess { Answers, Unreadable, ResetRequired, Unpowered, Lost };

enum class Slowdown { Hardware, HardwareThermal, PowerBrake, SoftwareThermal };

enum class RecoveryAction { None, DrainPeers, Reset, Reboot };

struct Nvlink {
  bool up = false;
  bool toSwitch = false;
  std::optional<uint64_t> recoveries;
  std::optional<uint64_t> errors;
};

/// What changes rarely, and takes a hundred calls to read.
struct GpuSnapshot {
  bool migEnabled = false;
  std::optional<bool> eccEnabled;
  /// Since the driver was loaded.
  std::optional<uint64_t> corrected, uncorrected;
  std::optional<uint64_t> lifetimeCorrected, lifetimeUncorrected;
  bool sramThresholdExceeded = false;
  bool remapPending = false;
  bool remapFailed = false;
  RecoveryAction recovery = RecoveryAction::None;
  std::optional<unsigned> maxPcieWidth;
  std::optional<uint64_t> pcieReplays;
  std::optional<double> powerLimitWatts;
  std::map<unsigned, Nvlink> nvlinks;
};

struct GpuReading {
  GpuAccess access = GpuAccess::Answers;
  /// The driver's words, when it is Unreadable.
  std::string error;
  std::optional<unsigned> busyPercent, pcieWidth;
  std::optional<double> powerWatts, temperatureCelsius, clockMhz;
  /// Leaves out the normal reasons for a lower clock, such as the power cap.
  std::optional<std::vector<Slowdown>> slowdowns;
  std::optional<GpuSnapshot> snapshot;
};

struct XidEvent {
  size_t gpu = 0;
  uint64_t code = 0;
};

/// The GPUs that this container may see. Any call may hang with the driver.
class GpuProbe {
 public:
  virtual ~GpuProbe() = default;

  /// In PCI order, named gpu0, gpu1 and so on. A GPU that was lost beforehand has only its name.
  virtual std::vector<DeviceReport> identities() const = 0;
  virtual bool hearsXids() const = 0;
  virtual GpuReading read(size_t gpu, bool withSnapshot) const = 0;
  /// Those since the last call. May run beside read().
  virtual std::vector<XidEvent> takeXids() = 0;
};

/// Throws std::runtime_error when NVML does not load or start.
std::unique_ptr<GpuProbe> openNvmlProbe();

}  // namespace burnin
