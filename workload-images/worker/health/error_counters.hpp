#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

// The errors that the kernel has counted since it started: PCIe's by AER, and memory's by EDAC.
namespace burnin::worker {

struct ErrorCounts {
  /// For memory, those that ECC could not correct.
  std::optional<uint64_t> fatal;
  std::optional<uint64_t> nonFatal;
  std::optional<uint64_t> corrected;
};

/// A GPU, an NVSwitch, an adapter or a disk's controller.
struct PcieEndpoint {
  std::string address;
  /// Such as mlx5_0 or nvme3; failing that, the address.
  std::string name;
};

/// An endpoint or a port above one. Either end of a link may be the one that counts its errors.
struct PcieCounter {
  std::filesystem::path folder;
  /// Itself, or those below it.
  std::vector<PcieEndpoint> endpoints;
};

/// By address.
std::map<std::string, PcieCounter> findPcieCounters(const std::string& sysfs);

ErrorCounts readPcieErrors(const PcieCounter& counter);

struct MemoryErrors {
  /// As the firmware or an administrator has set it; empty for errors that no DIMM is known for.
  std::string label;
  ErrorCounts counts;
};

/// By place, such as mc0/dimm3, or mc0 for the controller's other errors.
std::map<std::string, MemoryErrors> readMemoryErrors(const std::string& sysfs);

}  // namespace burnin::worker
