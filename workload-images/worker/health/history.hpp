#pragma once

#include <set>

#include "core/formats/host_events.hpp"
#include "machine/gpu/probe.hpp"
#include "workload-images/worker/health/error_counters.hpp"
#include "workload-images/worker/health/sysfs.hpp"

// What the readings of a test add up to. It takes the same memory after a minute and after a week.
namespace burnin::worker {

/// The growth of a counter that others may reset.
class Growth {
 public:
  void add(std::optional<uint64_t> value);

  bool known() const { return last_.has_value(); }
  uint64_t atStart() const { return first_; }
  uint64_t total() const { return total_; }

 private:
  std::optional<uint64_t> last_;
  uint64_t first_ = 0;
  uint64_t total_ = 0;
};

/// The readings in which something held.
struct Spells {
  uint64_t readings = 0;
  uint64_t current = 0;
  uint64_t longest = 0;

  void add(bool holds);
};

/// A PCIe link's width or generation. An idle link lowers them to save power, so a value counts once it has
/// held under load.
struct PcieFigure {
  static constexpr uint64_t kReadingsToSettle = 5;

  std::optional<unsigned> bestSeen;
  std::optional<unsigned> bestSettled;
  std::optional<unsigned> settled;
  unsigned candidate = 0;
  uint64_t candidateReadings = 0;

  void add(std::optional<unsigned> value, bool busy);
};

struct NvlinkHistory {
  bool wasUp = false;
  bool up = false;
  bool toSwitch = false;
  Growth recoveries, errors;
};

struct GpuHistory {
  DeviceReport identity;
  GpuAccess access = GpuAccess::Answers;
  GpuAccess worstAccess = GpuAccess::Answers;
  std::string error;
  /// The latest.
  GpuSnapshot snapshot;
  /// How often each came.
  std::map<uint64_t, uint64_t> xids;
  Growth corrected, uncorrected, lifetimeCorrected, lifetimeUncorrected, pcieReplays;
  PcieFigure pcieWidth, pcieGeneration;
  std::map<unsigned, NvlinkHistory> nvlinks;

  /// Of those that told the reasons for the clock: all, those under load, and those with a slowdown.
  uint64_t readings = 0, busyReadings = 0, slowedReadings = 0;
  std::map<Slowdown, Spells> slowdowns;
  std::optional<double> maxPowerWatts, maxTemperatureCelsius, maxMemoryTemperatureCelsius;
  double busyClockSum = 0;
  uint64_t busyClocks = 0;

  void add(const GpuReading& reading);
  size_t nvlinksUp() const;
  bool hasSwitchedLinks() const;
  uint64_t newCorrected() const;
  uint64_t newUncorrected() const;
};

struct PortHistory {
  DeviceReport identity;
  bool virtualFunction = false;
  /// It is no longer in sysfs.
  bool gone = false;
  bool wasActive = false;
  PortState state = PortState::Unknown;
  /// While it was active.
  std::optional<double> gigabits, bestGigabits;
  uint64_t dropsSeen = 0;
  std::map<std::string, Growth> counters;
  std::set<std::string> saturated;

  void add(const PortReading& reading);
  /// How often the link went down: seen, or counted between readings.
  uint64_t drops() const;
  uint64_t newErrors() const;
};

struct ErrorHistory {
  Growth fatal, nonFatal, corrected;

  void add(const ErrorCounts& counts);
};

struct PcieHistory {
  std::vector<PcieEndpoint> endpoints;
  ErrorHistory errors;
};

struct MemoryHistory {
  std::string label;
  ErrorHistory errors;
};

struct NodeHistory {
  size_t expectedGpus = 0;
  /// Why NVML did not start.
  std::optional<std::string> nvmlError;
  bool nvmlHung = false;
  bool sysfsHung = false;
  double seconds = 0;
  std::vector<GpuHistory> gpus;
  std::vector<std::string> offTheBus;
  /// By the address of the GPU in it.
  std::map<std::string, Slot> slots;
  /// Such as "28 NV18"; empty if the matrix could not be read.
  std::string links;
  std::map<std::string, PortHistory> ports;
  /// By the address of the function that counts.
  std::map<std::string, PcieHistory> pcie;
  /// By place, such as mc0/dimm3.
  std::map<std::string, MemoryHistory> memory;
  /// The kernel's log at the first reading, and what it has gained since.
  KernelEvents earlierLog, newLog;
  std::optional<std::string> kernelLogError;

  void add(const std::vector<PortReading>& readings);
  /// Empty in a virtual machine, whose ports are made up.
  Slot slotOf(const GpuHistory& gpu) const;
  /// The address may lack its function, as an Xid's does. Null if the pod sees no such GPU.
  const GpuHistory* gpuAt(std::string_view address) const;
};

}  // namespace burnin::worker
