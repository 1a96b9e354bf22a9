#include "workload-images/worker/rdma/rdma.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "workload-images/worker/rdma/loopback.hpp"
#include "workload-images/worker/rdma/pair.hpp"

namespace burnin::worker {
namespace {

constexpr auto kGiveAdapters =
    "set pod.rdma.resource to what the RDMA device plugin offers, and pod.rdma.count to all of them";

std::string namesOf(const std::vector<Adapter>& adapters) {
  std::string names;
  for (const auto& adapter : adapters) names += (names.empty() ? "" : " ") + adapter.shortName();
  return names;
}

/// Throws unless the pod on `host` has the adapters that the test needs.
void requireAdapters(const NodeNetwork& network, const std::string& host, const NetworkDemands& demands,
                     bool railsMustWork) {
  const auto& [rails, others, dedicated] = network.fabric;
  const auto refuse = [&](const char* reason, const std::string& text) {
    throw Inconclusive(reason, fmt::format("{} {}", host, text));
  };
  if (rails.empty() && others.empty()) refuse(reasons::kNoAdapters, "has no RDMA adapter");
  if (!network.hasRailUp()) {
    auto all = rails;
    all.insert(all.end(), others.begin(), others.end());
    if (demands.needsFabric() && std::ranges::any_of(all, &Adapter::waiting))
      refuse(reasons::kRdmaUnavailable, "has links that are up, but no subnet manager has made them active");
    refuse(railsMustWork ? reasons::kPortDown : reasons::kNoAdapters,
           "has no rail that is up: " + namesOf(rails.empty() ? others : rails));
  }
  const auto isUsable = std::mem_fn(&Adapter::isUsable);
  if (std::ranges::none_of(rails, isUsable)) {
    const auto text = fmt::format("has {}, which the pod cannot open", namesOf(rails));
    if (railsMustWork) refuse(reasons::kRdmaUnavailable, fmt::format("{}; {}", text, kGiveAdapters));
    if (std::ranges::none_of(others, isUsable)) refuse(reasons::kNoAdapters, text + " and does not need");
  }
  auto lacking = network.wanted;
  std::erase_if(lacking, isUsable);
  if (!lacking.empty() && demands.needsAllAdapters()) {
    refuse(reasons::kAdaptersUnused,
           fmt::format("has {} adapters for its fabric, and the pod cannot open {}; {}",
                       network.wanted.size(), namesOf(lacking), kGiveAdapters));
  }
}

}  // namespace

ResultDocument runRdma(const RdmaOptions& options, MpiJob& job) {
  if (job.nodes() > 2) throw Inconclusive(reasons::kInvalidInput, "the rdma test takes one node or two");
  const auto& networks = job.networks();
  auto demands = job.options().network;
  // NVLink cannot stand in for an adapter here.
  demands.nvlink = NvlinkDemand::Any;
  const auto hasFabric = [](const NodeNetwork& network) { return network.fabric.dedicated; };
  const bool railsMustWork =
      demands.needsFabric() && (demands.rdmaGiven || std::ranges::any_of(networks, hasFabric));
  const GroupNetwork group(demands, job.hosts(), networks, std::bind_front(&MpiJob::variable, &job));
  if (job.nodes() == 2) job.refuseDoubtedNodes([&](size_t node) { return group.doubtInPair(node); });
  const auto doubt = group.doubtAbout(0);
  if (doubt && std::ranges::none_of(networks[0].fabric.rails, &Adapter::isUsable)) throw Inconclusive(*doubt);
  for (int node = 0; node < job.nodes(); ++node)
    requireAdapters(networks[node], job.isGroup() ? job.hosts()[node] : "the node", demands, railsMustWork);
  // A fabric that the pod has all the same is held to the same standard.
  const bool mustWork =
      railsMustWork || std::ranges::all_of(networks, [](const NodeNetwork& network) {
        return network.fabric.dedicated && std::ranges::any_of(network.fabric.rails, &Adapter::isUsable);
      });
  if (job.nodes() == 2) return runPair(job, options.soak, mustWork, demands.needsAllAdapters());
  // The other adapters are measured all the same, since one of them may be broken.
  auto document = runLoopback(job, mustWork);
  if (doubt && document.verdict == Verdict::Passed) {
    document.verdict = Verdict::Inconclusive;
    document.reason = reasons::kPortDown;
    document.message = doubt->what();
  }
  return document;
}

}  // namespace burnin::worker
