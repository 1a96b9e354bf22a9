#pragma once

#include <optional>
#include <vector>

#include "core/topology/topology.hpp"

namespace burnin {

struct PlanOptions {
  /// The CPUs that may be used; by default, all that are near any GPU.
  std::optional<CpuSet> cpuset;
  /// Whether the second half of a GPU's CPUs are the second threads of the first half's cores. By default
  /// they are if the list repeats itself after a gap, as 0-15,32-47 does.
  std::optional<bool> twoThreadsPerCore;
  /// No rank gets these.
  std::set<int> unusableNics;
};

struct RankPlan {
  int gpu = 0;
  /// Empty, for no pinning, only if neither the matrix nor the options name any CPU.
  CpuSet cpus;
  /// `cpus`, with the one that drives the GPU set apart.
  std::optional<DriverSplit> threads;
  /// All of `cpus` are known to be near the GPU.
  bool near = false;
  /// Another rank has one of `cpus`, as there are fewer cores than ranks.
  bool shared = false;
  std::optional<int> memoryNode;
  /// The nearest. Ranks take turns among those that are equally near.
  std::optional<int> nic;
};

/// A rank for each of `gpus`, in that order. Ranks with the same near CPUs get even, disjoint shares of
/// their cores. A rank for which the cpuset has no near core left gets far ones. A list that may be
/// cut is continued to the end of the cpuset.
std::vector<RankPlan> planRanks(const Topology& topology, const std::vector<int>& gpus,
                                const PlanOptions& options = {});

}  // namespace burnin
