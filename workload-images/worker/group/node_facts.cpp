#include "workload-images/worker/group/node_facts.hpp"

#include <algorithm>
#include <filesystem>

#include "workload-images/worker/gpu/gpus.hpp"
#include "workload-images/worker/system/resources.hpp"

namespace burnin::worker {

NodeFacts examineThisNode(int devices, const Stop& stop) {
  const bool hasRdma = std::filesystem::exists("/dev/infiniband");
  if (devices == 0) {
    const auto [cpus, memoryBytes] = usableResources();
    return {cpus, memoryBytes / cpus, hasRdma};
  }
  const auto smallest = std::ranges::min(requireGpus(devices, gpusFromNvml, stop), {}, &Gpu::memoryBytes);
  return {devices, smallest.memoryBytes, hasRdma};
}

NodeFacts leastOf(const std::vector<NodeFacts>& nodes) {
  auto least = nodes.at(0);
  for (const auto& node : nodes) {
    least = {std::min(least.ranks, node.ranks), std::min(least.bytesPerRank, node.bytesPerRank),
             least.hasRdma && node.hasRdma};
  }
  return least;
}

ResultDocument toDocument(const NodeFacts& facts) {
  return {.verdict = Verdict::Passed,
          .measurements = {
              {"ranks", facts.ranks}, {"bytesPerRank", facts.bytesPerRank}, {"rdma", facts.hasRdma}}};
}

NodeFacts factsIn(const ResultDocument& document) {
  const auto& values = document.measurements;
  return {static_cast<int>(values.at("ranks")), static_cast<uint64_t>(values.at("bytesPerRank")),
          values.at("rdma") > 0};
}

}  // namespace burnin::worker
