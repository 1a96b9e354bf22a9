#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/api/result_document.hpp"

namespace burnin::worker {

enum class PortState {
  Unknown,
  Down,
  /// The link is up, but no subnet manager has configured it.
  Waiting,
  /// An InfiniBand port that somebody switched off.
  Disabled,
  Active,
};

inline constexpr auto kLinkDowned = "link_downed";

struct PortCounter {
  uint64_t value = 0;
  /// It stands at its largest value, and so shows no growth.
  bool saturated = false;
};

/// One InfiniBand or RoCE port.
struct PortReading {
  /// Named like mlx5_0/1; `uuid` is its GUID, and `model` its board and link layer.
  DeviceReport identity;
  bool virtualFunction = false;
  PortState state = PortState::Unknown;
  std::optional<double> gigabits;
  /// The counters of errors, by their names in sysfs.
  std::map<std::string, PortCounter> counters;
  bool infiniBand = false;
};

/// By name. What cannot be read is left out.
std::vector<PortReading> readPorts(const std::string& sysfs, bool withCounters);

/// The name of an adapter's device under /dev/infiniband, such as uverbs0; empty if it has none.
std::string verbsDeviceOf(const std::string& sysfs, const std::string& adapter);

/// What the port above a card can do; empty where sysfs does not tell.
struct Slot {
  std::optional<unsigned> width, generation;
};

/// Of NVIDIA's GPUs, by their addresses.
std::map<std::string, Slot> readSlots(const std::string& sysfs);

/// The addresses of NVIDIA GPUs that the kernel found once, and that no longer answer on the PCI bus.
std::vector<std::string> gpusOffTheBus(const std::string& sysfs);

}  // namespace burnin::worker
