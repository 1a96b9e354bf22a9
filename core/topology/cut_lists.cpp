#include "core/topology/cut_lists.hpp"

#include <algorithm>

namespace burnin {

std::optional<int> strideOf(const CpuSet& cpus) {
  if (cpus.size() < 2) return std::nullopt;
  const int stride = *std::next(cpus.begin()) - *cpus.begin();
  const auto isUneven = [&](int cpu, int next) { return next - cpu != stride; };
  return std::ranges::adjacent_find(cpus, isUneven) == cpus.end() ? std::optional{stride} : std::nullopt;
}

bool looksCut(const GpuAffinity& affinity) {
  // Both fit 0,2,4,6,8,10, so either may be the rule by which nvidia-smi cuts a list of larger numbers.
  constexpr size_t kMostNumbers = 6;
  constexpr size_t kColumnWidth = 12;
  const int stride = strideOf(affinity.cpus).value_or(1);
  if (stride == 1 || affinity.cpus.size() < 3) return false;
  const auto width = affinity.cpuList.size();
  const auto next = "," + std::to_string(*affinity.cpus.rbegin() + stride);
  return affinity.cpus.size() == kMostNumbers ||
         (width <= kColumnWidth && width + next.size() > kColumnWidth);
}

Topology withListsContinued(Topology topology, int highestCpu) {
  for (auto& affinity : topology.affinities) {
    const auto stride = strideOf(affinity.cpus);
    if (!affinity.mayBeCut || !stride) continue;
    for (int cpu = *affinity.cpus.rbegin() + *stride; cpu <= highestCpu; cpu += *stride)
      affinity.cpus.insert(cpu);
  }
  return topology;
}

}  // namespace burnin
