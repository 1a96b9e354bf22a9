#include "cli/output/table.hpp"
#include "cli/topo/report.hpp"
#include "core/topology/placement.hpp"

namespace burnin::cli {
namespace {

std::string orBlank(const std::optional<int>& number) { return number ? std::to_string(*number) : ""; }

Table matrixTable(const Topology& topology) {
  Table table{.columns = {{""}}};
  for (const auto& label : topology.labels) table.columns.push_back({label});
  table.columns.insert(table.columns.end(), {{"CPU AFFINITY"}, {"NUMA NODE"}});
  for (size_t device = 0; device < topology.labels.size(); ++device) {
    auto& row = table.rows.emplace_back();
    row.emplace_back(topology.labels[device], Style::Heading);
    for (const auto& link : topology.links[device]) row.emplace_back(link.name);
    const auto affinity = device < topology.affinities.size() ? topology.affinities[device] : GpuAffinity{};
    row.insert(row.end(), {affinity.cpuList, orBlank(affinity.memoryNode)});
  }
  return table;
}

std::string describeNic(const RankPlan& rank, const Topology& topology) {
  if (!rank.nic) return "";
  const auto& name = topology.nicNames[*rank.nic];
  return (name.empty() ? topology.nicLabel(*rank.nic) : name) + " (" +
         topology.linkToNic(rank.gpu, *rank.nic).name + ")";
}

std::string noteOn(const RankPlan& rank, const Topology& topology) {
  if (rank.shared) return "shares a core: there are fewer cores than ranks";
  if (topology.affinities[rank.gpu].cpus.empty()) return "the GPU's CPU affinity is unknown";
  return rank.near ? "" : "no core near the GPU is free";
}

Table planTable(const TopoReport& report) {
  Table table{.columns = {{"RANK"}, {"GPU"}, {"CPUS"}, {"MAIN CPU"}, {"NUMA NODE"}, {"NIC"}, {"NOTE"}}};
  for (const auto& rank : report.ranks) {
    table.rows.push_back({std::to_string(table.rows.size()),
                          std::to_string(rank.gpu),
                          formatList(rank.cpus),
                          rank.threads ? std::to_string(rank.threads->driver) : "",
                          orBlank(rank.memoryNode),
                          describeNic(rank, report.topology),
                          {noteOn(rank, report.topology), Style::Doubtful}});
  }
  return table;
}

}  // namespace

void printTopo(const TopoReport& report) {
  const Console console{stdout};
  printTable(console, matrixTable(report.topology));
  console.print();
  if (!report.picked.empty()) {
    std::string list;
    for (const int gpu : report.picked) list += (list.empty() ? "" : ",") + std::to_string(gpu);
    console.print({"Picked GPUs ",
                   {list, Style::Heading},
                   ", with a link cost of ",
                   std::to_string(linkCostOf(report.topology, report.picked))});
    console.print();
  }
  printTable(console, planTable(report));
  for (const auto& note : report.notes) console.print({"note: ", note});
}

}  // namespace burnin::cli
