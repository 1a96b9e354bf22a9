#include "cli/output/json.hpp"
#include "cli/topo/report.hpp"
#include "core/topology/placement.hpp"

namespace burnin::cli {
namespace {

json toJson(const RankPlan& rank, const Topology& topology) {
  return {{"gpu", rank.gpu},
          {"cpus", orNull(formatList(rank.cpus))},
          {"driver", rank.threads ? json(rank.threads->driver) : json()},
          {"ompPlaces", rank.threads ? json(formatOmpPlaces(*rank.threads)) : json()},
          {"near", rank.near},
          {"shared", rank.shared},
          {"memoryNode", orNull(rank.memoryNode)},
          {"nic", rank.nic ? json(topology.nicLabel(*rank.nic)) : json()},
          {"nicName", rank.nic ? orNull(topology.nicNames[*rank.nic]) : json()}};
}

}  // namespace

void printTopoAsJson(const TopoReport& report) {
  const auto& topology = report.topology;
  const auto& labels = topology.labels;
  json result{{"gpus", topology.gpus()}, {"nics", topology.nics()}};
  result["links"] = result["nicNames"] = json::object();
  for (size_t a = 0; a < labels.size(); ++a) {
    for (size_t b = a + 1; b < labels.size(); ++b) {
      result["links"][labels[a] + "-" + labels[b]] = topology.links[a][b].name;
    }
  }
  for (const auto& affinity : topology.affinities) {
    result["cpuAffinity"].push_back(orNull(affinity.cpuList));
    result["memoryNodes"].push_back(orNull(affinity.memoryNode));
  }
  for (int nic = 0; nic < topology.nics(); ++nic) {
    if (!topology.nicNames[nic].empty()) result["nicNames"][topology.nicLabel(nic)] = topology.nicNames[nic];
  }
  for (const auto& rank : report.ranks) result["ranks"].push_back(toJson(rank, topology));
  if (!report.picked.empty()) {
    result["picked"] = report.picked;
    result["linkCost"] = linkCostOf(topology, report.picked);
  }
  if (!report.notes.empty()) result["notes"] = report.notes;
  printJson(result);
}

}  // namespace burnin::cli
