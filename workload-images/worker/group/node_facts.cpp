#include "workload-images/worker/group/node_facts.hpp"

#include <algorithm>
#include <filesystem>

#include "machine/gpu/gpus.hpp"
#include "machine/system/resources.hpp"

namespace burnin::worker {

NodeFacts examineThisNode(int devices, const Stop& stop) {
  const bool hasRdma = std::filesystem::exists(rdmaDevices());
  const auto [cpus, hostBytes] = usableResources();
  if (devices == 0) return {cpus, hostBytes / cpus, hasRdma, hostBytes};
  std::vector<NodeFacts> byGpu;
  for (const auto& gpu : requireGpus(devices, gpusFromNvml, stop)) {
    byGpu.push_back({devices, gpu.memoryBytes, hasRdma, hostBytes, gpu.powerLimitWatts, gpu.fp64Gflops});
  }
  return leastOf(byGpu);
}

NodeFacts leastOf(const std::vector<NodeFacts>& nodes) {
  auto least = nodes.at(0);
  for (const auto& node : nodes) {
    least = {std::min(least.ranks, node.ranks),
             std::min(least.bytesPerRank, node.bytesPerRank),
             least.hasRdma && node.hasRdma,
             std::min(least.hostBytes, node.hostBytes),
             lowestKnown({least.powerLimitWatts, node.powerLimitWatts}),
             lowestKnown({least.fp64Gflops, node.fp64Gflops})};
  }
  return least;
}

ResultDocument toDocument(const NodeFacts& facts) {
  ResultDocument document{.verdict = Verdict::Passed,
                          .measurements = {{"ranks", facts.ranks},
                                           {"bytesPerRank", facts.bytesPerRank},
                                           {"rdma", facts.hasRdma},
                                           {"hostBytes", facts.hostBytes}}};
  if (facts.powerLimitWatts) document.measurements["powerLimitWatts"] = *facts.powerLimitWatts;
  if (facts.fp64Gflops) document.measurements["fp64Gflops"] = *facts.fp64Gflops;
  return document;
}

NodeFacts factsIn(const ResultDocument& document) {
  const auto& values = document.measurements;
  NodeFacts facts{static_cast<int>(values.at("ranks")), static_cast<uint64_t>(values.at("bytesPerRank")),
                  values.at("rdma") > 0, static_cast<uint64_t>(values.at("hostBytes"))};
  if (values.contains("powerLimitWatts")) facts.powerLimitWatts = values.at("powerLimitWatts");
  if (values.contains("fp64Gflops")) facts.fp64Gflops = values.at("fp64Gflops");
  return facts;
}

}  // namespace burnin::worker
