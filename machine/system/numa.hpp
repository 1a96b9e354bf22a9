#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/topology/cpu_set.hpp"

namespace burnin {

struct NumaNode {
  int id = 0;
  /// Empty for memory alone, such as a Grace Hopper's GPU or a CXL device.
  CpuSet cpus;
  /// What the kernel manages, which is less than is installed.
  uint64_t totalBytes = 0;
  uint64_t freeBytes = 0;
  /// The page cache, which the kernel gives up when it must.
  uint64_t cachedBytes = 0;

  std::string name() const { return "numa" + std::to_string(id); }
};

/// Those that have memory, by number. Empty where sysfs does not tell.
std::vector<NumaNode> readNumaNodes(const std::string& sysfs);

/// The numbers of the blocks of physical memory that a node has.
std::set<std::string> memoryBlocksOf(const std::string& sysfs, int node);

/// The share of this process's mapping at `address` that lies on `node`.
std::optional<double> shareOnNode(const void* address, int node);

}  // namespace burnin
