#pragma once

#include <filesystem>

#include "machine/system/numa.hpp"

namespace burnin::worker {

/// The least room under the memory limit of this process's cgroup, or of any above it that it can see.
/// `membership` is a file like /proc/self/cgroup.
std::optional<uint64_t> roomInCgroups(const std::filesystem::path& mount,
                                      const std::filesystem::path& membership);

/// What could be taken now before the node, a cgroup or $BURNIN_MEMORY_LIMIT has nothing left. Of `nodes`,
/// only those with CPUs count.
uint64_t freeMemory(const std::vector<NumaNode>& nodes);

/// What the test leaves of that, whatever share it is asked to take.
uint64_t marginOf(uint64_t freeBytes);

/// The test's work on one NUMA node.
struct MemoryShare {
  NumaNode node;
  /// Those of its CPUs that the pod may use.
  CpuSet cpus;
  int threads = 1;
  uint64_t bytes = 0;
  /// Whether the pod may insist on the node. If not, a page lies where it is first touched, while there is
  /// room.
  bool bound = false;
};

struct MemoryLimits {
  uint64_t freeBytes = 0;
  int percent = 0;
  CpuSet allowedCpus;
  /// Fewer than are allowed, under a quota.
  int usableCpus = 1;
  /// The nodes to which the pod may bind memory.
  std::set<int> bindable;
};

/// Divides the memory among the nodes on which the pod has CPUs. Empty if there is too little.
std::vector<MemoryShare> planMemory(const std::vector<NumaNode>& nodes, const MemoryLimits& limits);

/// Keeps the calling thread, and what it starts, on a share's node until the end of the scope.
class OnNode {
 public:
  explicit OnNode(const MemoryShare& share);
  ~OnNode();
  OnNode(const OnNode&) = delete;
  OnNode& operator=(const OnNode&) = delete;

 private:
  std::vector<int> earlierCpus_;
};

}  // namespace burnin::worker
