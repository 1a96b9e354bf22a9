#include "workload-images/worker/ranks/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/topology/rank_plan.hpp"

namespace burnin::worker {
namespace {

using Names = std::vector<std::string>;

constexpr size_t kQuotedEntryBytes = 60;

[[noreturn]] void refuse(const std::string& message) {
  throw Inconclusive(reasons::kInvalidPlacement, message);
}

/// A rail is planned among all the others, so that each gets cores and a NIC of its own.
int placesIn(const PlanRequest& request) {
  return request.rail >= 0 ? std::max(request.gpusInUse(), 1) : request.ranks;
}

/// A rank that drives several GPUs is near none in particular.
bool pinsByMatrix(const PlanRequest& request) {
  return request.devices > 0 && request.pin && placesIn(request) >= request.gpusInUse();
}

/// Calls `read` on the first `count` entries of a list that the user gave, and names the one that it refuses.
template <typename Read>
void readList(const char* name, const Names& list, int count, const Read& read) {
  if (list.empty()) return;
  if (std::cmp_less(list.size(), count)) {
    refuse(fmt::format("the {} affinity lists {} of the {} ranks of a node", name, list.size(), count));
  }
  for (int rank = 0; rank < count; ++rank) {
    try {
      read(rank, list[rank]);
    } catch (const std::invalid_argument& error) {
      refuse(fmt::format("the {} affinity of rank {}, '{}': {}", name, rank,
                         head(list[rank], kQuotedEntryBytes), error.what()));
    }
  }
}

Names availableGpus(const PlanRequest& request) {
  Names gpus;
  std::istringstream visible(request.visibleGpus);
  for (std::string entry; std::getline(visible, entry, ',');) {
    for (const auto word : wordsOf(entry)) gpus.emplace_back(word);
  }
  for (int gpu = 0; request.visibleGpus.empty() && gpu < request.devices; ++gpu)
    gpus.push_back(std::to_string(gpu));
  if (std::cmp_less(gpus.size(), request.gpusInUse())) {
    refuse(
        fmt::format("CUDA_VISIBLE_DEVICES has {} of the {} GPUs needed", gpus.size(), request.gpusInUse()));
  }
  gpus.resize(std::min<size_t>(gpus.size(), request.devices));
  return gpus;
}

/// -1 for a UUID.
std::vector<int> indicesOf(const Names& gpus) {
  std::vector<int> indices;
  indices.reserve(gpus.size());
  for (const auto& gpu : gpus) indices.push_back(numberIn<int>(gpu).value_or(-1));
  return indices;
}

/// Why the matrix is of no use for `gpus`; empty if it is.
std::string matrixProblem(const MatrixReading& matrix, const Names& gpus) {
  if (!matrix.topology) return matrix.problem;
  for (size_t i = 0; const int index : indicesOf(gpus)) {
    if (index < 0 || index >= matrix.topology->gpus()) return "nvidia-smi topo -m shows no GPU " + gpus[i];
    ++i;
  }
  return {};
}

Names listedGpus(const PlanRequest& request, const Names& available) {
  if (request.pick > 0) refuse("GPUs can be picked or listed, but not both");
  Names gpus;
  readList("GPU", request.affinities.gpus, request.devices, [&](int /*rank*/, const std::string& gpu) {
    if (std::ranges::count(available, gpu) == 0)
      throw std::invalid_argument(fmt::format("the pod has GPUs {}", fmt::join(available, ",")));
    if (std::ranges::count(gpus, gpu) > 0) throw std::invalid_argument("an earlier rank has that GPU");
    gpus.push_back(gpu);
  });
  return gpus;
}

Names chooseGpus(const PlanRequest& request, Names available, const Topology* topology) {
  if (!request.affinities.gpus.empty()) return listedGpus(request, available);
  if (request.pick == 0 || topology == nullptr) {
    available.resize(request.gpusInUse());
    return available;
  }
  const auto indices = indicesOf(available);
  Names gpus;
  try {
    for (const int gpu :
         pickGpus(*topology, request.pick, request.policy, {indices.begin(), indices.end()})) {
      gpus.push_back(std::to_string(gpu));
    }
  } catch (const std::invalid_argument& error) {
    refuse(error.what());
  }
  return gpus;
}

/// `name` is a port, or a NIC that stands for its first port.
std::string portOf(const std::string& name, const PodLayout& pod) {
  for (const auto& [port, isRail] : pod.ports) {
    if (port == name || port.starts_with(name + ":")) return port;
  }
  return {};
}

/// Another adapter serves only a pod that has no rail.
bool isOffFabric(const std::string& port, const PodLayout& pod) {
  return !pod.ports.at(port) &&
         std::ranges::any_of(pod.ports, [](const auto& other) { return other.second; });
}

PlanOptions planOptionsFor(const Topology& topology, const PodLayout& pod) {
  PlanOptions options{.cpuset = pod.cpus};
  for (int nic = 0; nic < topology.nics(); ++nic) {
    const auto port = portOf(topology.nicNames[nic], pod);
    if (port.empty() || isOffFabric(port, pod)) options.unusableNics.insert(nic);
  }
  return options;
}

void warnOfNearerNic(const Topology& topology, const RankPlan& rank, NodePlan& plan) {
  const auto nearest = *planRanks(topology, {rank.gpu}).front().nic;
  const auto& best = topology.linkToNic(rank.gpu, nearest);
  const auto& used = topology.linkToNic(rank.gpu, *rank.nic);
  const auto device = fmt::format("gpu{}", rank.gpu);
  if (best.cost == used.cost || std::ranges::count(plan.warnings, device, &PlanWarning::device) > 0) return;
  plan.warnings.push_back(
      {device, reasons::kFarNic,
       fmt::format("it uses {} ({}), as {} ({}) is down, not the pod's or on another fabric",
                   topology.nicNames[*rank.nic], used.name, topology.nicNames[nearest], best.name)});
}

void placeByMatrix(const Topology& topology, const PodLayout& pod, NodePlan& plan) {
  Names gpus;
  for (const auto& place : plan.ranks) gpus.push_back(place.gpu);
  const auto ranks = planRanks(topology, indicesOf(gpus), planOptionsFor(topology, pod));
  for (auto& place : plan.ranks) {
    const auto& rank = ranks[place.number];
    if (rank.nic && plan.request.affinities.nics.empty()) {
      place.port = portOf(topology.nicNames[*rank.nic], pod);
      if (plan.request.acrossNodes) warnOfNearerNic(topology, rank, plan);
    }
    if (!plan.request.pin) continue;
    place.cpus = rank.cpus;
    if (rank.threads) place.ompPlaces = formatOmpPlaces(*rank.threads);
    if (rank.memoryNode && pod.memoryNodes.contains(*rank.memoryNode)) place.memoryNodes = {*rank.memoryNode};
  }
}

std::set<int> subsetOf(const std::set<int>& allowed, const std::string& list) {
  auto wanted = parseCpus(list);
  if (wanted.empty() || !std::ranges::includes(allowed, wanted)) {
    throw std::invalid_argument("the pod's cpuset has " + formatList(allowed));
  }
  return wanted;
}

void placeAsListed(const Topology* topology, const PodLayout& pod, NodePlan& plan) {
  const auto& lists = plan.request.affinities;
  const auto count = static_cast<int>(plan.ranks.size());
  readList("CPU", lists.cpus, count, [&](int rank, const std::string& list) {
    auto& place = plan.ranks[rank];
    place.cpus = subsetOf(pod.cpus, list);
    const auto near = topology != nullptr ? topology->affinities[std::stoi(place.gpu)].cpus : CpuSet{};
    place.ompPlaces =
        formatOmpPlaces(splitOffDriver(place.cpus, near).value_or(*splitOffDriver(place.cpus, place.cpus)));
  });
  readList("memory", lists.memory, count, [&](int rank, const std::string& list) {
    if (pod.memoryNodes.empty()) throw std::invalid_argument("the pod may not bind memory; give it SYS_NICE");
    plan.ranks[rank].memoryNodes = subsetOf(pod.memoryNodes, list);
  });
  readList("NIC", lists.nics, count, [&](int rank, const std::string& nic) {
    plan.ranks[rank].port = portOf(nic, pod);
    if (plan.ranks[rank].port.empty())
      throw std::invalid_argument("the pod has no active RDMA port of that name");
  });
}

}  // namespace

bool needsMatrix(const PlanRequest& request) {
  return request.devices > 0 && (pinsByMatrix(request) || request.pick > 0 || request.rail >= 0);
}

NodePlan planNode(const PlanRequest& request, const PodLayout& pod) {
  if (request.devices == 0 && !request.affinities.gpus.empty())
    refuse("a job on CPUs can have no GPU affinity");
  if (request.rail >= placesIn(request)) refuse(fmt::format("there is no rail {}", request.rail));

  NodePlan plan{request};
  const auto available = availableGpus(request);
  const Topology* topology = nullptr;
  if (needsMatrix(request)) {
    const auto problem = matrixProblem(pod.matrix, available);
    if (problem.empty()) {
      topology = &*pod.matrix.topology;
    } else {
      plan.warnings.push_back(
          {"", reasons::kUnpinned, "GPUs, CPUs and NICs were not chosen by the topology: " + problem});
    }
  }
  plan.gpus = chooseGpus(request, available, topology);
  for (int rank = 0; rank < placesIn(request); ++rank) {
    plan.ranks.push_back({rank, plan.gpus.empty() ? "" : plan.gpus[rank % plan.gpus.size()]});
  }
  if (topology != nullptr && (pinsByMatrix(request) || request.rail >= 0))
    placeByMatrix(*topology, pod, plan);
  placeAsListed(topology, pod, plan);
  for (const auto& [port, isRail] : pod.ports) {
    if (isRail && pod.hasUnlikePorts && request.affinities.nics.empty()) plan.ncclPorts.push_back(port);
  }
  if (request.rail >= 0) {
    plan.ranks = {plan.ranks[request.rail]};
    if (!plan.gpus.empty()) plan.gpus = {plan.ranks.front().gpu};
  }
  return plan;
}

}  // namespace burnin::worker
