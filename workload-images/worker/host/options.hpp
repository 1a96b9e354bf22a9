#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/api/duration.hpp"

namespace burnin::worker {

inline constexpr uint64_t kMebibyte = uint64_t{1} << 20U;
inline constexpr uint64_t kGibibyte = uint64_t{1} << 30U;

inline constexpr auto kMemoryFault = "host-memory";
inline constexpr auto kDiskFault = "host-disk";

/// The kubelet evicts pods once only 10 or 15% of its disk are free.
inline constexpr int kKeptFreePercent = 18;

struct HostOptions {
  Duration duration{};
  int memoryPercent = 0;
  /// With none, the folder for temporary files.
  std::vector<std::string> folders;
  /// A drill's; usually empty.
  std::string fault;
  int keptFreePercent = kKeptFreePercent;
  std::string sysfs;
};

}  // namespace burnin::worker
