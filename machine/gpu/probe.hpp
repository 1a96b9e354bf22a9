#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/api/result_document.hpp"
#include "core/formats/xid.hpp"

namespace burnin {

// In all of these, an empty value is one that the GPU or its driver does not tell.

enum class GpuAccess { Answers, Unreadable, ResetRequired, Unpowered, Lost };

enum class Slowdown { Hardware, HardwareThermal, PowerBrake, SoftwareThermal };

/// A GPU's place in a fabric of NVSwitches.
struct Fabric {
  enum class State { NotStarted, Joining, Refused, Joined };

  State state = State::Joined;
  bool degraded = false;
  bool badRoutes = false;
  bool misconfigured = false;
  bool recovering = false;
};

struct Nvlink {
  bool up = false;
  bool toSwitch = false;
  std::optional<uint64_t> recoveries;
  std::optional<uint64_t> errors;
};

/// What changes rarely, and takes a hundred calls to read.
struct GpuSnapshot {
  /// The model's PCI id, such as 0x1eb8 for a T4.
  std::optional<unsigned> deviceId;
  bool inVirtualMachine = false;
  bool migEnabled = false;
  std::optional<bool> eccEnabled;
  /// Since the driver was loaded.
  std::optional<uint64_t> corrected, uncorrected;
  std::optional<uint64_t> lifetimeCorrected, lifetimeUncorrected;
  bool sramThresholdExceeded = false;
  bool remapPending = false;
  bool remapFailed = false;
  bool unrepairableMemory = false;
  /// Before Ampere, pages are retired in place of rows being remapped.
  uint64_t retiredPages = 0;
  RecoveryAction recovery = RecoveryAction::None;
  std::optional<unsigned> maxPcieWidth, maxPcieGeneration;
  std::optional<uint64_t> pcieReplays;
  std::optional<double> powerLimitWatts;
  std::map<unsigned, Nvlink> nvlinks;
  std::optional<Fabric> fabric;
  /// Versions.
  std::string vbios, inforom, driver;
};

struct GpuReading {
  GpuAccess access = GpuAccess::Answers;
  /// The driver's words, when it is Unreadable.
  std::string error;
  std::optional<unsigned> busyPercent, pcieWidth, pcieGeneration;
  std::optional<double> powerWatts, temperatureCelsius, memoryTemperatureCelsius, clockMhz;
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
