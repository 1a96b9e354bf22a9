#include <fmt/core.h>

#include <algorithm>

#include "cli/cluster/holds.hpp"
#include "cli/doctor/checkup.hpp"
#include "cli/output/words.hpp"
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/device_counts.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/schedule/refusal.hpp"

namespace burnin::cli {

Diagnoses checkCampaign(Checkup& checkup) {
  const auto& survey = *checkup.survey;
  const auto refusal = whyRefused(survey.context(), survey.members(), survey.pools());
  // Other checks tell of these two.
  if (!refusal || refusal->reason == reasons::kFabricOutOfReach ||
      refusal->reason == reasons::kNoNodesSelected)
    return {{Grade::Ok, "its tests, limits and groups are valid"}};
  return {{Grade::Problem, refusal->message,
           "correct the campaign, which would be refused with " + refusal->reason}};
}

Diagnoses checkNodes(Checkup& checkup) {
  if (checkup.nodes.empty())
    return {
        {Grade::Problem, "none would be tested",
         "see that spec.nodes matches, and that the GPU nodes have joined: kubectl get nodes --show-labels"}};
  Diagnoses found;
  if (!checkup.absentNodes.empty())
    found.push_back(
        {Grade::Problem, "the cluster lacks " + namedNodes(checkup.absentNodes), "correct spec.nodes.names"});
  std::map<std::string, std::vector<std::string>> offLimits;
  for (const auto& node : checkup.nodes) {
    if (const auto cause = whyOffLimits(checkup.spec->nodes, node);
        cause && cause->reason != reasons::kUntoleratedTaint)
      offLimits[cause->message].push_back(node.meta.name);
  }
  for (const auto& [why, nodes] : offLimits)
    found.push_back({Grade::Warning, namedNodes(nodes) + " would be Untested", why});
  if (const auto down = nodesWhere(checkup, [](const Node& node) { return !node.ready; }); !down.empty())
    found.push_back({Grade::Warning, "not Ready: " + namedNodes(down),
                     "bring them up, or add them to spec.nodes.exclude"});
  if (found.empty())
    found.push_back({Grade::Ok, namedNodes(nodesWhere(checkup, [](const Node&) { return true; }))});
  return found;
}

Diagnoses checkDevicePlugin(Checkup& checkup) {
  const auto& choice = checkup.spec->nodes;
  const auto& resource = choice.resource;
  if (resource.empty()) return {{Grade::Ok, "not needed: the CPUs are tested"}};
  DeviceCounts counts{choice};
  int offered = 0;
  for (const auto& node : checkup.nodes) {
    offered += node.count(resource).allocatable;
    counts.add(node);
  }
  const auto none = nodesWhere(checkup, [&](const Node& node) {
    return node.count(resource).allocatable == 0 && !whyNotWholeGpus(node, resource);
  });
  const auto few = nodesWhere(checkup, [&](const Node& node) {
    const auto count = node.count(resource);
    return count.allocatable > 0 &&
           std::max(count.capacity, count.allocatable) < counts.expectedOf(node, nullptr);
  });
  const auto withheld = nodesWhere(checkup, [&](const Node& node) {
    const auto count = node.count(resource);
    return count.allocatable > 0 && count.allocatable < count.capacity;
  });
  Diagnoses found;
  if (!none.empty() || offered == 0) {
    found.push_back({Grade::Problem,
                     fmt::format("no {} on {}", resource, none.empty() ? "any node" : namedNodes(none)),
                     "install the GPU Operator, a device plugin or a DRA driver, and see that its pod runs "
                     "on each GPU node"});
  }
  if (!few.empty()) {
    found.push_back(
        {Grade::Warning,
         fmt::format("too few {} on {}, which would fail with MissingDevices", resource, namedNodes(few)),
         "look for a lost GPU with nvidia-smi; after a repair, restart the device plugin's pod there"});
  }
  if (!withheld.empty()) {
    found.push_back({Grade::Warning,
                     fmt::format("the device plugin reports some {} as unhealthy on {}, which cannot pass",
                                 resource, namedNodes(withheld)),
                     "restart the device plugin's pod there; if that does not help, look for a lost GPU"});
  }
  if (found.empty()) found.push_back({Grade::Ok, fmt::format("{} {} allocatable", offered, resource)});
  return found;
}

Diagnoses checkHolds(Checkup& checkup) {
  Diagnoses found;
  const auto isHeld = [](const Node& node) { return node.taint(names::kPendingTaint) != nullptr; };
  const auto nodes = listNodes(checkup.cluster);
  if (std::ranges::any_of(nodes, isHeld, &ByName<StoredNode>::value_type::second)) {
    for (const auto& hold : holdsLeftBehind(nodes, listCampaigns(checkup.cluster)))
      found.push_back({Grade::Warning, hold.problem(), hold.wayOut()});
  }
  if (found.empty()) found.push_back({Grade::Ok, "no deleted campaign has left its pending taint on a node"});
  return found;
}

Diagnoses checkTaints(Checkup& checkup) {
  std::map<std::string, std::vector<std::string>> nodesByKey;
  for (const auto& node : checkup.nodes) {
    for (const auto& taint : node.taints) {
      if (keepsTestsOff(checkup.spec->nodes, taint)) nodesByKey[taint.key].push_back(node.meta.name);
    }
  }
  Diagnoses found;
  for (const auto& [key, nodes] : nodesByKey) {
    found.push_back(
        {Grade::Problem, fmt::format("the taint {} keeps the tests off {}", key, namedNodes(nodes)),
         fmt::format("add {{key: {}, operator: Exists}} to spec.pod.tolerations, or leave those nodes out",
                     key)});
  }
  if (found.empty()) found.push_back({Grade::Ok, "none keeps a test off a node"});
  return found;
}

}  // namespace burnin::cli
