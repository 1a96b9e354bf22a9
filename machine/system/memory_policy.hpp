#pragma once

#include <set>

namespace burnin {

enum class MemoryPolicy {
  /// Other NUMA nodes serve once this one is full.
  Prefer,
  Bind,
};

/// For the calling thread, and what it executes. False, with errno set, if the kernel refuses.
bool setMemoryNodes(const std::set<int>& nodes, MemoryPolicy policy);

/// Those of the calling thread's policy. Empty if it has none, or may not ask.
std::set<int> currentMemoryNodes();

/// The NUMA nodes to which this container may bind memory. Empty if it may not ask, as under the default
/// seccomp profile without SYS_NICE.
std::set<int> allowedMemoryNodes();

}  // namespace burnin
